// VTKHDF 2.0, transient, with one partition and a mesh that all steps share. The root makes room for
// each array, every rank fills its rows, and the root then enters the step.
#include "io/directory.hpp"
#include "io/hdf5.hpp"
#include "io/snapshots.hpp"

namespace dgwave {
namespace {

/// All are required. Without NumberOfParts or PointDataOffsets, ParaView silently shows the wrong data.
constexpr std::array step_lists{"Values",       "NumberOfParts", "PartOffsets",
                                "PointOffsets", "CellOffsets",   "ConnectivityIdOffsets"};

constexpr std::array geometry_names{"NumberOfPoints", "NumberOfCells", "NumberOfConnectivityIds",
                                    "Points",         "Types",         "Connectivity",
                                    "Offsets",        "CellData"};

class VtkHdfSeries final : public SnapshotSeries {
 public:
  VtkHdfSeries(const Part& part, const Writers& writers, SnapshotOptions options, const Path& directory,
               const KeptSnapshots& kept)
      : writers_(writers),
        cells_(part, writers, options.surfaces),
        options_(std::move(options)),
        path_(directory / output_name::vtkhdf),
        written_(kept.count) {
    if (kept.count == 0 || !writers.is_root()) return;
    // A kill may have caught a later snapshot half entered, which only a copy is sure to leave behind.
    if (std::filesystem::file_size(path_) != kept.vtkhdf_bytes ||
        (writers.are_several() &&
         !values_in(hdf5::Object::open_file(path_), options_.arrays.front()).allocates()))
      replace_file_by(
          path_, [&](const Path& draft) { copy_to(draft, part.space.model.snapshot_interval.value_or(0)); });
  }

  void write(double time, const FieldValues& fields) override {
    if (written_ > 0) return append(path_, time, fields);
    // The file gets its name once it has a step.
    writers_.replace_by(path_, [&](const Path& draft) {
      add_geometry(draft);
      append(draft, time, fields);
    });
    file_.reset();
  }

 private:
  static hdf5::Object values_in(const hdf5::Object& file, const PointArray& array) {
    return file.open("VTKHDF/PointData/" + array.name);
  }

  /// All but the geometry, with no step yet.
  [[nodiscard]] hdf5::Object lay_out(const Path& draft) const {
    hdf5::Object file = hdf5::Object::create_file(draft);
    const hdf5::Object root = file.add_group("VTKHDF");
    file.set_attribute("format_version", format_version);
    root.set_attribute("Version", std::vector<std::int64_t>{2, 0});
    root.set_ascii_attribute("Type", "UnstructuredGrid");
    const hdf5::Object steps = root.add_group("Steps");
    for (const char* name : step_lists)
      std::ignore =
          steps.add_growing(name, name == step_lists[0] ? hdf5::Type::f64 : hdf5::Type::i64, {0}, 0, {256});
    const hdf5::Object point_data = root.add_group("PointData");
    const hdf5::Object offsets = steps.add_group("PointDataOffsets");
    for (const PointArray& array : options_.arrays) {
      // Each rank reads the index of the chunks, so a large file has larger ones.
      hdf5::Extent chunk{
          std::min(cells_.all.points, std::clamp<std::size_t>(cells_.all.points / 1024, 1 << 16, 1 << 24)),
          static_cast<std::size_t>(array.components)};
      if (array.components == 1) chunk.pop_back();
      const hdf5::Type type = options_.precision == Precision::f64 ? hdf5::Type::f64 : hdf5::Type::f32;
      std::ignore = point_data.add_growing(array.name, type, chunk, 0, chunk, writers_.are_several());
      std::ignore = offsets.add_growing(array.name, hdf5::Type::i64, {0}, 0, {256});
    }
    return file;
  }

  void add_geometry(const Path& draft) const {
    const auto [cells, points] = cells_.all;
    if (writers_.is_root()) {
      using enum hdf5::Type;
      const hdf5::Object file = lay_out(draft), root = file.open("VTKHDF");
      file.reserve(geometry_bytes_a_node * static_cast<double>(points) + 13 * static_cast<double>(cells));
      root.add_array("NumberOfPoints", std::vector{points});
      root.add_array("NumberOfCells", std::vector{cells});
      root.add_array("NumberOfConnectivityIds", std::vector{points});
      std::ignore = root.add_allocated("Points", f64, {points, 3});
      std::ignore = root.add_allocated("Types", u8, {cells});
      std::ignore = root.add_allocated("Connectivity", i64, {points});
      root.add_allocated("Offsets", i64, {cells + 1}).write_rows(0, std::array{0.0});
      std::ignore = root.add_group("CellData").add_allocated("region", i32, {cells});
      file.flush();
    }
    std::vector<double> positions = cells_.positions();
    writers_.fill(draft, [&](const hdf5::Object& file) {
      const auto [first_cell, first_point] = cells_.before;
      file.open("VTKHDF/Points").write_rows(first_point, std::exchange(positions, {}));
      file.open("VTKHDF/Types").write_rows(first_cell, cells_.types);
      file.open("VTKHDF/Connectivity").write_rows(first_point, cells_.connectivity(first_point));
      std::vector<std::int64_t> ends(cells_.offsets.begin() + 1, cells_.offsets.end());
      for (std::int64_t& end : ends) end += static_cast<std::int64_t>(first_point);
      file.open("VTKHDF/Offsets").write_rows(first_cell + 1, ends);
      file.open("VTKHDF/CellData/region").write_rows(first_cell, cells_.regions);
    });
  }

  void copy_to(const Path& draft, double interval) const {
    const hdf5::Object old = hdf5::Object::open_file(path_), file = lay_out(draft);
    for (const std::string name : geometry_names)
      file.open("VTKHDF").add_copy(name, old.open("VTKHDF/" + name));
    for (std::size_t step = 0; step < written_; ++step) {
      make_room(file);
      const std::size_t end = (step + 1) * cells_.all.points;
      for (const PointArray& array : options_.arrays) {
        for (std::size_t first = step * cells_.all.points; first < end; first += piece_values)
          values_in(file, array)
              .write_rows(first, values_in(old, array).read_rows(first, std::min(piece_values, end - first)));
      }
      enter(file, step, static_cast<double>(step) * interval);
    }
  }

  void make_room(const hdf5::Object& file) const {
    double bytes = 0;
    for (const PointArray& array : options_.arrays)
      bytes += values_in(file, array).growth_by(0, cells_.all.points * array.components) +
               file.open("VTKHDF/Steps/PointDataOffsets/" + array.name).growth_by(0, 1);
    for (const char* name : step_lists) bytes += file.open("VTKHDF/Steps").open(name).growth_by(0, 1);
    file.reserve(bytes);
    for (const PointArray& array : options_.arrays) values_in(file, array).add_rows(cells_.all.points);
  }

  void enter(const hdf5::Object& file, std::size_t step, double time) const {
    const hdf5::Object steps = file.open("VTKHDF/Steps");
    for (const PointArray& array : options_.arrays)
      steps.open("PointDataOffsets/" + array.name)
          .append(0, std::array{static_cast<double>(step * cells_.all.points)});
    for (std::size_t i = 0; i < step_lists.size(); ++i)
      steps.open(step_lists[i]).append(0, std::array{i == 0 ? time : i == 1 ? 1.0 : 0.0});
    // The count follows the data to the disk.
    file.flush();
    steps.set_attribute("NSteps", static_cast<std::int64_t>(step + 1));
    file.flush();
  }

  const hdf5::Object& opened(const Path& path) {
    return file_ ? *file_ : file_.emplace(hdf5::Object::open_file_to_append(path));
  }

  void append(const Path& path, double time, const FieldValues& fields) {
    if (writers_.is_root()) make_room(opened(path));
    if (file_ && writers_.are_several()) std::exchange(file_, {}).value().flush();
    for (const PointArray& array : options_.arrays) {
      const std::vector<double> values = cells_.traded(cells_.own().values(array, fields), array.components);
      const auto write = [&](const hdf5::Object& file) {
        values_in(file, array).write_rows(written_ * cells_.all.points + cells_.before.points, values);
      };
      file_ ? write(*file_) : writers_.fill(path, write);
    }
    if (writers_.is_root()) enter(opened(path), written_, time);
    ++written_;
  }

  Writers writers_;
  GridPiece cells_;
  SnapshotOptions options_;
  Path path_;
  std::optional<hdf5::Object> file_;  // the root's, which it closes while the ranks write
  std::size_t written_;
};

hdf5::Object open_root(const Path& directory) {
  return hdf5::Object::open_file(directory / output_name::vtkhdf).open("VTKHDF");
}

}  // namespace

std::unique_ptr<SnapshotSeries> open_vtkhdf_series(const Part& part, const Writers& writers,
                                                   const SnapshotOptions& options, const Path& directory,
                                                   const KeptSnapshots& kept) {
  return std::make_unique<VtkHdfSeries>(part, writers, options, directory, kept);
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
