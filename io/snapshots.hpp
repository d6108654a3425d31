// A time series of fields for ParaView. After each write the files list only snapshots that are whole.
#pragma once

#include <map>
#include <memory>

#include "core/files.hpp"
#include "io/parts/grid_piece.hpp"

namespace dgwave {

enum class SnapshotFormat { vtu, vtkhdf };

struct SnapshotOptions {
  SnapshotFormat format = SnapshotFormat::vtu;
  Precision precision = Precision::f64;
  std::vector<PointArray> arrays;
  std::vector<std::string> surfaces{};  // groups of faces, in the place of the volume
};

/// Of one snapshot's values.
inline double field_bytes_a_node(const SnapshotOptions& options) {
  double bytes = 0;
  for (const PointArray& array : options.arrays)
    bytes += array.components * (options.precision == Precision::f64 ? 8 : 4);
  return bytes;
}
inline constexpr double geometry_bytes_a_node = 4 * 8;
/// Base64 adds a third, and compression about halves the geometry.
inline double vtu_bytes_a_node(const SnapshotOptions& options) {
  return (geometry_bytes_a_node / 2 + field_bytes_a_node(options)) * 4 / 3;
}

/// All writers make one together, and call its functions together.
class SnapshotSeries {
 public:
  virtual ~SnapshotSeries() = default;
  virtual void write(double time, const FieldValues& fields) = 0;
  virtual void finish() {}
};

/// What a resumed run keeps of a series.
struct KeptSnapshots {
  std::size_t count = 0;
  std::size_t vtkhdf_bytes = 0;  // that the file had with just those
};

/// Refuses a directory that no longer holds them.
void require_vtu_snapshots(const Path& directory, std::size_t count);
void require_vtkhdf_snapshots(const Path& directory, std::size_t count);

/// fields.pvd, and a file in fields/ for each snapshot.
std::unique_ptr<SnapshotSeries> open_vtu_series(const Part& part, const Writers& writers,
                                                const SnapshotOptions& options, const Path& directory,
                                                const KeptSnapshots& kept);

/// fields.vtkhdf, which holds the geometry once.
std::unique_ptr<SnapshotSeries> open_vtkhdf_series(const Part& part, const Writers& writers,
                                                   const SnapshotOptions& options, const Path& directory,
                                                   const KeptSnapshots& kept);

/// A stored snapshot's point arrays, by name; "Points" holds the positions.
using StoredSnapshot = std::map<std::string, std::vector<double>>;

/// Those that a .pvd file lists.
std::vector<double> vtu_times(const Path& series);
StoredSnapshot read_vtu(const Path& file);
std::vector<double> vtkhdf_times(const Path& directory);
StoredSnapshot read_vtkhdf_snapshot(const Path& directory, std::size_t number);

}  // namespace dgwave
