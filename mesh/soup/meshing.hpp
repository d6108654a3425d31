// Meshes the space that a polygon soup encloses.
//
// A grid is fitted to the soup's largest planes, and its simplices are cut by every facet. That mesh is
// exact, but full of slivers. The spaces that are not wanted are dropped, the grid's uncut cells may become
// bricks, and the rest is improved. docs/models.md has the details.
#pragma once

#include <optional>

#include "mesh/facets.hpp"

namespace dgwave {

struct SoupRequest {
  int dim = 3;
  std::vector<Facet> facets{};
  double size;                                    // the largest, as Gmsh counts it; or a brick's edge
  std::function<double(const Point&)> size_at{};  // empty if that holds everywhere
  double tolerance;                               // smaller features and gaps go
  double snap = tolerance / 8;                    // what lies nearer together is drawn as one
  bool has_bricks;
  bool may_turn = true;        // the grid
  bool is_clean = false;       // then nothing is welded, flattened or closed
  bool is_bent_later = false;  // then its round surfaces need only be near
  /// The one space to fill, whose label is 1; or else the label of the space at a point, if it is wanted.
  std::optional<Point> inside{};
  std::function<std::optional<Index>(const Point&)> region_at{};
  /// Hears about how many cells the grid gives, and may refuse that.
  std::function<void(double)> vet;
};

struct SoupMesh {
  RawMesh mesh;  // without groups
  ModelRecord record;
};

/// Refuses a leak, with its place.
SoupMesh mesh_soup(SoupRequest request);

/// The volume and the exposed areas, before anything is simplified.
ModelRecord measure_soup(SoupRequest request);

/// Of stepping its mesh, over that of cubes of its size which fill the same volume. It takes about a third of
/// the time of meshing.
double work_with_bricks(SoupRequest request);

}  // namespace dgwave
