#include "io/vtk_xml.hpp"

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkErrorCode.h>
#include <vtkFloatArray.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnsignedCharArray.h>
#include <vtkXMLImageDataWriter.h>
#include <vtkXMLUnstructuredGridWriter.h>

namespace dgwave {
namespace {

template <class Writer>
std::string xml_of(vtkDataSet& data) {
  vtkObject::GlobalWarningDisplayOff();
  const vtkNew<Writer> writer;
  writer->SetInputData(&data);
  // When a write to its own file fails, VTK frees pointers that it never set.
  writer->WriteToOutputStringOn();
  // Some ParaView builds fail on VTK's default, appended data.
  writer->SetDataModeToBinary();
  writer->SetHeaderTypeToUInt64();
  writer->SetCompressorTypeToLZ4();
  if (writer->Write() == 0 || writer->GetErrorCode() != vtkErrorCode::NoError) throw std::bad_alloc();
  return writer->GetOutputString();
}

/// The cells and their regions, with no point array.
vtkSmartPointer<vtkUnstructuredGrid> grid_of(const GridPiece& cells) {
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  const vtkNew<vtkPoints> points;
  points->SetData(to_vtk<vtkDoubleArray>("Points", 3, cells.positions()));
  grid->SetPoints(points);
  const vtkNew<vtkCellArray> array;
  const vtkSmartPointer<vtkDataArray> offsets = to_vtk<vtkTypeInt64Array>("offsets", 1, cells.offsets);
  array->SetData(offsets, to_vtk<vtkTypeInt64Array>("connectivity", 1, cells.connectivity()));
  const auto types = to_vtk<vtkUnsignedCharArray>("types", 1, cells.types);
  grid->SetCells(vtkUnsignedCharArray::SafeDownCast(types), array);
  grid->GetCellData()->AddArray(to_vtk<vtkIntArray>("region", 1, cells.regions));
  return grid;
}

}  // namespace

void add_point_array(vtkDataSet& grid, const std::string& name, int components,
                     const std::vector<double>& values, Precision precision) {
  if (precision == Precision::f64) {
    grid.GetPointData()->AddArray(to_vtk<vtkDoubleArray>(name, components, values));
  } else {
    grid.GetPointData()->AddArray(to_vtk<vtkFloatArray>(name, components, values));
  }
}

void write_vtu(vtkUnstructuredGrid& grid, const Path& file) {
  replace_file(file, xml_of<vtkXMLUnstructuredGridWriter>(grid));
}

/// The first rank keeps what comes before the pieces, and the last what follows them.
VtuWriter::VtuWriter(const GridPiece& cells, const Writers& writers) : cells_(cells), writers_(writers) {
  const std::string text = xml_of<vtkXMLUnstructuredGridWriter>(*grid_of(cells));
  const RankInfo rank = writers.are_several() ? writers.world().info() : RankInfo{};
  const std::size_t start = text.find("<Piece"), end = text.rfind("</UnstructuredGrid>");
  if (rank.rank == 0) before_ = text.substr(0, start);
  if (cells.points() > 0) {
    before_ += text.substr(start, text.find("<PointData") - start);
    after_.append(text, text.find("<CellData"), end - text.find("<CellData"));
  }
  if (rank.rank + 1 == rank.ranks) after_ += text.substr(end);
}

void VtuWriter::add(const std::string& name, int components, std::vector<double> values,
                    Precision precision) {
  add_point_array(*arrays_, name, components, cells_.traded(std::move(values), components), precision);
}

void VtuWriter::write(const Path& file) {
  std::string text = before_;
  if (cells_.points() > 0) {
    // An image has no geometry to encode, and the same point data as any other kind.
    if (cells_.points() > INT_MAX)
      fail("a rank can write up to {} points of a .vtu file. Use `vtkhdf`", INT_MAX);
    arrays_->SetDimensions(static_cast<int>(cells_.points()), 1, 1);
    const std::string image =
        xml_of<vtkXMLImageDataWriter>(*std::exchange(arrays_, vtkSmartPointer<vtkImageData>::New()));
    const std::size_t start = image.find("<PointData"), length = image.rfind("<CellData") - start;
    text.reserve(text.size() + length + after_.size());
    text.append(image, start, length);
  }
  writers_.replace(file, text += after_);
}

std::string series_entry(double time, const std::string& file) {
  return fmt::format("    <DataSet {}{}\" file=\"{}\"/>\n", series_time, time, file);
}

void write_series(const Path& file, const std::string& entries) {
  replace_file(
      file,
      fmt::format("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n{}"
                  "  </Collection>\n</VTKFile>\n",
                  entries));
}

}  // namespace dgwave
