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
#include <vtkXMLUnstructuredGridWriter.h>

#include "core/text.hpp"

namespace dgwave {
namespace {

/// Of the text of a file of one piece. The first rank keeps what comes before it, and the last what follows.
std::string_view share_of(std::string_view text, bool has_cells, const ranks::RankInfo& info) {
  const std::size_t start = text.find("<Piece"), end = text.rfind("</UnstructuredGrid>");
  const std::size_t from = info.rank == 0 ? 0 : has_cells ? start : end;
  const std::size_t to = info.rank + 1 == info.ranks ? text.size() : has_cells ? end : std::max(from, start);
  return text.substr(from, to - from);
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> to_vtk(const GridPiece& cells) {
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

void add_point_array(vtkUnstructuredGrid& grid, const std::string& name, int components,
                     const std::vector<double>& values, Precision precision) {
  if (precision == Precision::f64) {
    grid.GetPointData()->AddArray(to_vtk<vtkDoubleArray>(name, components, values));
  } else {
    grid.GetPointData()->AddArray(to_vtk<vtkFloatArray>(name, components, values));
  }
}

void write_vtu(vtkUnstructuredGrid& grid, const Path& file, const Writers& writers) {
  vtkObject::GlobalWarningDisplayOff();
  const vtkNew<vtkXMLUnstructuredGridWriter> writer;
  writer->SetInputData(&grid);
  // When a write to its own file fails, VTK frees pointers that it never set.
  writer->WriteToOutputStringOn();
  // Some ParaView builds fail on VTK's default, appended data.
  writer->SetDataModeToBinary();
  writer->SetHeaderTypeToUInt64();
  writer->SetCompressorTypeToLZ4();
  if (writer->Write() == 0 || writer->GetErrorCode() != vtkErrorCode::NoError) throw std::bad_alloc();
  const std::string text = writer->GetOutputString();
  writers.replace(file, writers.are_several()
                            ? share_of(text, grid.GetNumberOfCells() > 0, writers.world().info())
                            : std::string_view(text));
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
