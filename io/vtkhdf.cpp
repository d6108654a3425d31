// VTKHDF 2.0, transient, with one partition and a mesh that all steps share.
#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/snapshots.hpp"

namespace dgwave {
namespace {

/// All are required. Without NumberOfParts or PointDataOffsets, ParaView silently shows the wrong data.
constexpr std::array step_lists{"Values",       "NumberOfParts", "PartOffsets",
                                "PointOffsets", "CellOffsets",   "ConnectivityIdOffsets"};

class VtkHdfSeries final : public SnapshotSeries {
 public:
  VtkHdfSeries(const Space& space, SnapshotOptions options, const Path& directory, const KeptSnapshots& kept)
      : cells_(space, options.surfaces),
        options_(std::move(options)),
        path_(directory / output_name::vtkhdf) {
    if (kept.count == 0) return;
    if (std::filesystem::file_size(path_) == kept.vtkhdf_bytes) {
      attach(hdf5::Object::open_file_to_append(path_));
      written_ = kept.count;
      return;
    }
    // A kill may have caught a later snapshot half entered, which only a copy is sure to leave behind.
    const hdf5::Object old = hdf5::Object::open_file(path_).open("VTKHDF/PointData");
    create([&] {
      while (written_ < kept.count) {
        append(static_cast<double>(written_) * space.model.snapshot_interval.value_or(0),
               [&](const PointArray& array) {
                 return old.open(array.name).read_rows(written_ * cells_.points(), cells_.points());
               });
      }
    });
  }

  void write(double time, const FieldValues& fields) override {
    const auto add = [&] {
      append(time, [&](const PointArray& array) { return cells_.values(array, fields); });
    };
    written_ == 0 ? create(add) : add();
  }

 private:
  /// The file gets its name once `fill` has given it steps.
  void create(const std::function<void()>& fill) {
    replace_file_by(path_, [&](const Path& draft) {
      const hdf5::Object file = hdf5::Object::create_file(draft);
      lay_out(file);
      attach(file);
      fill();
    });
    for (auto* objects : {&groups_, &lists_, &values_, &offsets_}) {
      for (hdf5::Object& object : *objects) object.call_it(path_);
    }
  }

  void lay_out(const hdf5::Object& file) const {
    const hdf5::Object root = file.add_group("VTKHDF");
    file.set_attribute("format_version", format_version);
    root.set_attribute("Version", std::vector<std::int64_t>{2, 0});
    root.set_ascii_attribute("Type", "UnstructuredGrid");
    root.add_array("NumberOfPoints", std::vector{cells_.points()});
    root.add_array("NumberOfCells", std::vector{cells_.cells()});
    root.add_array("NumberOfConnectivityIds", std::vector{cells_.points()});
    root.add_array("Points", cells_.positions(), {cells_.points(), 3});
    root.add_array("Types", cells_.cell_types());
    root.add_array("Connectivity", cells_.connectivity());
    root.add_array("Offsets", cells_.offsets());
    root.add_group("CellData").add_array("region", cells_.regions());

    const hdf5::Object steps = root.add_group("Steps");
    for (const char* name : step_lists)
      std::ignore =
          steps.add_growing(name, name == step_lists[0] ? hdf5::Type::f64 : hdf5::Type::i64, {0}, 0, {256});
    const hdf5::Object point_data = root.add_group("PointData");
    const hdf5::Object offsets = steps.add_group("PointDataOffsets");
    for (const PointArray& array : options_.arrays) {
      hdf5::Extent chunk{std::min<std::size_t>(cells_.points(), 1 << 16),
                         static_cast<std::size_t>(array.components)};
      if (array.components == 1) chunk.pop_back();
      const hdf5::Type type = options_.precision == Precision::f64 ? hdf5::Type::f64 : hdf5::Type::f32;
      std::ignore = point_data.add_growing(array.name, type, chunk, 0, chunk);
      std::ignore = offsets.add_growing(array.name, hdf5::Type::i64, {0}, 0, {256});
    }
  }

  void attach(const hdf5::Object& file) {
    const hdf5::Object steps = file.open("VTKHDF/Steps");
    groups_ = {file, steps};
    for (const char* name : step_lists) lists_.push_back(steps.open(name));
    for (const PointArray& array : options_.arrays) {
      values_.push_back(file.open("VTKHDF/PointData/" + array.name));
      offsets_.push_back(steps.open("PointDataOffsets/" + array.name));
    }
  }

  void append(double time, const std::function<std::vector<double>(const PointArray&)>& values_of) {
    double bytes = 0;
    for (std::size_t i = 0; i < values_.size(); ++i)
      bytes += values_[i].growth_by(0, cells_.points() * options_.arrays[i].components) +
               offsets_[i].growth_by(0, 1);
    for (const hdf5::Object& list : lists_) bytes += list.growth_by(0, 1);
    groups_[0].reserve(bytes);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i].append(0, values_of(options_.arrays[i]));
      offsets_[i].append(0, std::array{static_cast<double>(written_ * cells_.points())});
    }
    for (std::size_t i = 0; i < lists_.size(); ++i)
      lists_[i].append(0, std::array{i == 0 ? time : i == 1 ? 1.0 : 0.0});
    // The count follows the data to the disk.
    groups_[0].flush();
    groups_[1].set_attribute("NSteps", static_cast<std::int64_t>(++written_));
    groups_[0].flush();
  }

  LagrangeGrid cells_;
  SnapshotOptions options_;
  Path path_;
  std::vector<hdf5::Object> groups_;            // the file, and its Steps
  std::vector<hdf5::Object> lists_;             // as step_lists
  std::vector<hdf5::Object> values_, offsets_;  // by array
  std::size_t written_ = 0;
};

hdf5::Object open_root(const Path& directory) {
  return hdf5::Object::open_file(directory / output_name::vtkhdf).open("VTKHDF");
}

}  // namespace

std::unique_ptr<SnapshotSeries> open_vtkhdf_series(const Space& space, const SnapshotOptions& options,
                                                   const Path& directory, const KeptSnapshots& kept) {
  return std::make_unique<VtkHdfSeries>(space, options, directory, kept);
}

void require_vtkhdf_snapshots(const Path& directory, std::size_t count) {
  if (open_root(directory).open("Steps").integer_attribute("NSteps") < static_cast<std::int64_t>(count)) {
    fail("{} has fewer than {} snapshots", (directory / output_name::vtkhdf).string(), count);
  }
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
