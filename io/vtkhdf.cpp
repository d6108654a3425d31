// VTKHDF 2.0, transient, with one partition and a mesh that all steps share.
#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/snapshots.hpp"

namespace dgwave {
namespace {

constexpr const char* draft_name = ".draft.vtkhdf";

/// All are required. Without NumberOfParts or PointDataOffsets, ParaView silently shows the wrong data.
constexpr std::array zero_offsets{"PartOffsets", "PointOffsets", "CellOffsets", "ConnectivityIdOffsets"};

class VtkHdfSeries final : public SnapshotSeries {
 public:
  VtkHdfSeries(const Discretisation& d, const SnapshotOptions& options, const Path& directory)
      : cells_(d),
        arrays_(options.arrays),
        file_(hdf5::Object::create_file(directory / draft_name)),
        root_(file_.add_group("VTKHDF")),
        steps_(root_.add_group("Steps")),
        directory_(directory) {
    file_.set_attribute("format_version", format_version);
    root_.set_attribute("Version", std::vector<std::int64_t>{2, 0});
    root_.set_ascii_attribute("Type", "UnstructuredGrid");
    root_.add_array("NumberOfPoints", std::vector{cells_.points()});
    root_.add_array("NumberOfCells", std::vector{cells_.cells()});
    root_.add_array("NumberOfConnectivityIds", std::vector{cells_.points()});
    root_.add_array("Points", cells_.positions(), {cells_.points(), 3});
    root_.add_array("Types", std::vector(cells_.cells(), cells_.cell_type()));
    root_.add_array("Connectivity", cells_.connectivity());
    root_.add_array("Offsets", cells_.offsets());
    root_.add_group("CellData").add_array("region", cells_.regions());

    const auto add_list = [](const hdf5::Object& group, const std::string& name,
                             hdf5::Type type = hdf5::Type::i64) {
      return group.add_growing(name, type, {0}, 0, {256});
    };
    times_.push_back(add_list(steps_, "Values", hdf5::Type::f64));
    times_.push_back(add_list(steps_, "NumberOfParts"));
    for (const char* name : zero_offsets) times_.push_back(add_list(steps_, name));
    const hdf5::Object point_data = root_.add_group("PointData");
    const hdf5::Object offsets = steps_.add_group("PointDataOffsets");
    for (const PointArray& array : arrays_) {
      hdf5::Extent chunk{std::min<std::size_t>(cells_.points(), 1 << 16)};
      if (array.components > 1) chunk.push_back(array.components);
      const hdf5::Type type = options.precision == Precision::f64 ? hdf5::Type::f64 : hdf5::Type::f32;
      values_.push_back(point_data.add_growing(array.name, type, chunk, 0, chunk));
      offsets_.push_back(add_list(offsets, array.name));
    }
  }

  void write(double time, const FieldValues& fields) override {
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      values_[i].append(0, cells_.values(arrays_[i], fields));
      offsets_[i].append(0, std::array{static_cast<double>(written_ * cells_.points())});
    }
    for (std::size_t i = 0; i < times_.size(); ++i)
      times_[i].append(0, std::array{i == 0 ? time : i == 1 ? 1.0 : 0.0});
    // The count follows the data to the disk, and the file gets its name once it has a step.
    file_.flush();
    steps_.set_attribute("NSteps", static_cast<std::int64_t>(++written_));
    file_.flush();
    if (written_ == 1) std::filesystem::rename(directory_ / draft_name, directory_ / output_name::vtkhdf);
  }

 private:
  LagrangeGrid cells_;
  std::vector<PointArray> arrays_;
  hdf5::Object file_, root_, steps_;
  Path directory_;
  std::vector<hdf5::Object> times_;             // Values, NumberOfParts, then the zero offsets
  std::vector<hdf5::Object> values_, offsets_;  // by array
  std::size_t written_ = 0;
};

hdf5::Object open_root(const Path& directory) {
  return hdf5::Object::open_file(directory / output_name::vtkhdf).open("VTKHDF");
}

}  // namespace

std::unique_ptr<SnapshotSeries> open_vtkhdf_series(const Discretisation& d, const SnapshotOptions& options,
                                                   const Path& directory) {
  std::filesystem::remove(directory / draft_name);
  return std::make_unique<VtkHdfSeries>(d, options, directory);
}

std::vector<double> vtkhdf_times(const Path& directory) {
  return open_root(directory).open("Steps/Values").read();
}

StoredSnapshot read_vtkhdf_snapshot(const Path& directory, std::size_t number) {
  const hdf5::Object root = open_root(directory);
  StoredSnapshot snapshot{{"Points", root.open("Points").read()}};
  const std::size_t points = snapshot["Points"].size() / 3;
  const hdf5::Object point_data = root.open("PointData");
  for (const std::string& name : point_data.members())
    snapshot[name] = point_data.open(name).read_rows(number * points, points);
  return snapshot;
}

}  // namespace dgwave
