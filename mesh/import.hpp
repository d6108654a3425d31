// Meshes from files through the Gmsh SDK, and surface models through Assimp.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/files.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// Small elements within `radius` of a line or a point. Beyond, they grow by half their distance.
struct Refinement {
  Point from, to;
  double size, radius;

  [[nodiscard]] double size_at(const Point& point) const {
    const Point along = to - from;
    const double part = from == to ? 0 : std::clamp(dot(point - from, along) / dot(along, along), 0.0, 1.0);
    return size + std::max(0.0, norm(point - from - part * along) - radius) / 2;
  }
};

struct MeshFile {
  Path path;
  std::optional<double> size;                // geometry only: the largest element, in metres
  std::map<std::string, double> parameters;  // .geo only
  double scale = 1;                          // metres per unit of the file
  std::optional<int> order{};                // of the elements made from geometry
  /// Below `size`: by group or `default`, and at points. In metres.
  std::map<std::string, double> region_sizes{};
  std::vector<Refinement> refinements{};

  std::optional<double> tolerance{};  // smaller features go, in metres
  std::optional<Point> inside{};      // of a surface model: a point of the space to fill
  bool is_mixed = false;              // bricks wherever they fit
  bool may_turn = true;               // their grid
  bool is_periodic = false;           // then the faces of its boundaries must stay as they are
  std::optional<double> tube_size{};  // the largest element on a tube or a ball, in its radii
  int bent_order = 1;                 // the least for a geometry that bends, where `order` is not given

  [[nodiscard]] bool is_sized() const { return size || !region_sizes.empty() || !refinements.empty(); }
  /// Infinite without refinements.
  [[nodiscard]] double refined_size(const Point& point) const {
    double least = HUGE_VAL;
    for (const Refinement& near : refinements) least = std::min(least, near.size_at(point));
    return least;
  }
  /// Of cells in those groups. Infinite if none is given.
  [[nodiscard]] double region_size(const std::vector<int>& numbers, const std::vector<Group>& groups) const;
};

/// Hears the dimension and about the number of elements as soon as they are known, and may refuse them.
using ElementCheck = std::function<void(int, double)>;

struct Imported {
  RawMesh mesh;
  bool is_unstructured;  // made from a geometry that fixes no counts of elements
  bool sets_sizes;       // or may, in its script
};

/// Gmsh runs in a child process: it keeps state that it cannot reset, changes the locale, environment and
/// OpenMP settings, and a script or a damaged file can end or crash it.
Imported import_mesh(const MeshFile& file);

/// As read_model_file, in a child process with limits on its time and memory.
RawMesh import_model(const Path& file);

}  // namespace dgwave
