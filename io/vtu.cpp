#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "io/snapshots.hpp"
#include "io/vtk_xml.hpp"

namespace dgwave {
namespace {

std::string file_name(std::size_t number) { return series_file(output_name::vtu_folder, number); }

std::vector<double> from_vtk(vtkDataArray* array) {
  const int components = array->GetNumberOfComponents();
  std::vector<double> values(array->GetNumberOfValues());
  for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) array->GetTuple(i, &values[i * components]);
  return values;
}

class VtuSeries final : public SnapshotSeries {
 public:
  VtuSeries(const Part& part, const Writers& writers, SnapshotOptions options, Path directory,
            std::size_t kept)
      : writers_(writers),
        cells_(part, writers, options.surfaces),
        options_(std::move(options)),
        directory_(std::move(directory)) {
    if (writers.is_root()) std::filesystem::create_directories(directory_ / output_name::vtu_folder);
    if (kept == 0) return;
    while (written_ < kept)
      enter(static_cast<double>(written_) * part.space.model.snapshot_interval.value_or(0));
    finish();
    for (std::size_t number = kept;
         writers.is_root() && std::filesystem::remove(directory_ / file_name(number)); ++number) {
    }
  }

  void write(double time, const FieldValues& fields) override {
    for (const PointArray& array : options_.arrays)
      vtu_.add(array.name, array.components, cells_.own().values(array, fields), options_.precision);
    vtu_.write(directory_ / file_name(written_));
    enter(time);
    // The list is replaced whole, so a very long one is brought up to date less often.
    if (written_ > listed_ + listed_ / 1000) finish();
  }

  void finish() override {
    if (writers_.is_root()) write_series(directory_ / output_name::pvd, entries_);
    listed_ = written_;
  }

 private:
  void enter(double time) { entries_ += series_entry(time, file_name(written_++)); }

  Writers writers_;
  GridPiece cells_;
  SnapshotOptions options_;
  Path directory_;
  VtuWriter vtu_{cells_, writers_};
  std::string entries_;
  std::size_t written_ = 0, listed_ = 0;
};

}  // namespace

std::unique_ptr<SnapshotSeries> open_vtu_series(const Part& part, const Writers& writers,
                                                const SnapshotOptions& options, const Path& directory,
                                                const KeptSnapshots& kept) {
  return std::make_unique<VtuSeries>(part, writers, options, directory, kept.count);
}

void require_vtu_snapshots(const Path& directory, std::size_t count) {
  for (std::size_t number = 0; number < count; ++number) {
    if (!std::filesystem::exists(directory / file_name(number)))
      fail("{} is missing", (directory / file_name(number)).string());
  }
}

std::vector<double> vtu_times(const Path& series) {
  const std::string list = read_file(series);
  std::vector<double> times;
  for (std::size_t at = 0; (at = list.find(series_time, at)) != std::string::npos;) {
    at += series_time.size();
    times.push_back(parse_number(list.substr(at, list.find('"', at) - at)).value_or(NAN));
  }
  return times;
}

StoredSnapshot read_vtu(const Path& file) {
  vtkObject::GlobalWarningDisplayOff();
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
