// Meshes from files, through the Gmsh SDK.
#pragma once

#include <map>
#include <optional>

#include "core/files.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// Small elements at a point, which grow by `refinement_growth` times their distance from it.
struct Refinement {
  Point position;
  double size;
};
constexpr double refinement_growth = 0.5;

struct MeshFile {
  Path path;
  std::optional<double> size;                // geometry only: the largest element, in metres
  std::map<std::string, double> parameters;  // .geo only
  double scale = 1;                          // metres per unit of the file
  std::optional<int> order{};                // of the elements made from geometry
  /// Below `size`: by group or `default`, and at points. In metres.
  std::map<std::string, double> region_sizes{};
  std::vector<Refinement> refinements{};

  [[nodiscard]] bool is_sized() const { return size || !region_sizes.empty() || !refinements.empty(); }
};

/// Gmsh runs in a child process: it keeps state that it cannot reset, changes the locale, environment and
/// OpenMP settings, and a script or a damaged file can end or crash it.
RawMesh import_mesh(const MeshFile& file);

}  // namespace dgwave
