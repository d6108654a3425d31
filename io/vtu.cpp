#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkIntArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkTypeInt64Array.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "io/snapshots.hpp"
#include "io/vtk_xml.hpp"

namespace dgwave {
namespace {

constexpr std::string_view time_attribute = "timestep=\"";

std::string file_name(std::size_t number) {
  return fmt::format("{}/{:06}.vtu", output_name::vtu_folder, number);
}

std::vector<double> from_vtk(vtkDataArray* array) {
  const int components = array->GetNumberOfComponents();
  std::vector<double> values(array->GetNumberOfValues());
  for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) array->GetTuple(i, &values[i * components]);
  return values;
}

class VtuSeries final : public SnapshotSeries {
 public:
  VtuSeries(const Discretisation& d, SnapshotOptions options, Path directory, std::size_t kept)
      : cells_(d), options_(std::move(options)), directory_(std::move(directory)) {
    std::filesystem::create_directories(directory_ / output_name::vtu_folder);
    const vtkNew<vtkPoints> points;
    points->SetData(to_vtk<vtkDoubleArray>("Points", 3, cells_.positions()));
    grid_->SetPoints(points);
    const vtkNew<vtkCellArray> cells;
    const vtkSmartPointer<vtkDataArray> offsets = to_vtk<vtkTypeInt64Array>("offsets", 1, cells_.offsets());
    cells->SetData(offsets, to_vtk<vtkTypeInt64Array>("connectivity", 1, cells_.connectivity()));
    grid_->SetCells(cells_.cell_type(), cells);
    grid_->GetCellData()->AddArray(to_vtk<vtkIntArray>("region", 1, cells_.regions()));
    if (kept == 0) return;
    while (written_ < kept) enter(static_cast<double>(written_) * d.model.snapshot_interval.value_or(0));
    finish();
    for (std::size_t number = kept; std::filesystem::remove(directory_ / file_name(number)); ++number) {
    }
  }

  void write(double time, const FieldValues& fields) override {
    for (const PointArray& array : options_.arrays) {
      const std::vector<double> values = cells_.values(array, fields);
      if (options_.precision == Precision::f64) {
        grid_->GetPointData()->AddArray(to_vtk<vtkDoubleArray>(array.name, array.components, values));
      } else {
        grid_->GetPointData()->AddArray(to_vtk<vtkFloatArray>(array.name, array.components, values));
      }
    }
    write_vtu(*grid_, directory_ / file_name(written_));
    enter(time);
    // The list is replaced whole, so a very long one is brought up to date less often.
    if (written_ > listed_ + listed_ / 1000) finish();
  }

  void finish() override {
    replace_file(
        directory_ / output_name::pvd,
        fmt::format(
            "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n{}"
            "  </Collection>\n</VTKFile>\n",
            entries_));
    listed_ = written_;
  }

 private:
  void enter(double time) {
    entries_ +=
        fmt::format("    <DataSet {}{}\" file=\"{}\"/>\n", time_attribute, time, file_name(written_++));
  }

  LagrangeGrid cells_;
  SnapshotOptions options_;
  Path directory_;
  vtkNew<vtkUnstructuredGrid> grid_;
  std::string entries_;
  std::size_t written_ = 0, listed_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotSeries> open_vtu_series(const Discretisation& d, const SnapshotOptions& options,
                                                const Path& directory, const KeptSnapshots& kept) {
  return std::make_unique<VtuSeries>(d, options, directory, kept.count);
}

void require_vtu_snapshots(const Path& directory, std::size_t count) {
  for (std::size_t number = 0; number < count; ++number) {
    if (!std::filesystem::exists(directory / file_name(number)))
      fail("{} is missing", (directory / file_name(number)).string());
  }
}

std::vector<double> vtu_times(const Path& directory) {
  const std::string list = read_file(directory / output_name::pvd);
  std::vector<double> times;
  for (std::size_t at = 0; (at = list.find(time_attribute, at)) != std::string::npos;) {
    at += time_attribute.size();
    times.push_back(parse_number(list.substr(at, list.find('"', at) - at)).value_or(NAN));
  }
  return times;
}

StoredSnapshot read_vtu_snapshot(const Path& directory, std::size_t number) {
  vtkObject::GlobalWarningDisplayOff();
  const Path file = directory / file_name(number);
  const vtkNew<vtkXMLUnstructuredGridReader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkUnstructuredGrid* grid = reader->GetOutput();
  if (grid->GetNumberOfPoints() == 0) fail("cannot read {}", file.string());
  StoredSnapshot snapshot{{"Points", from_vtk(grid->GetPoints()->GetData())}};
  for (int i = 0; i < grid->GetPointData()->GetNumberOfArrays(); ++i) {
    snapshot[grid->GetPointData()->GetArrayName(i)] = from_vtk(grid->GetPointData()->GetArray(i));
  }
  return snapshot;
}

}  // namespace dgwave
