// Finds the planes of a soup, and puts its facets exactly on them.
#pragma once

#include <set>

#include "mesh/editing/simplex_mesh.hpp"
#include "mesh/facets.hpp"

namespace dgwave {

/// Orthonormal axes, and where they start.
struct Frame {
  Point origin{};
  std::array<Point, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  [[nodiscard]] Point turned(const Point& way) const {
    return {dot(way, axes[0]), dot(way, axes[1]), dot(way, axes[2])};
  }
  [[nodiscard]] Point local(const Point& point) const { return turned(point - origin); }
  [[nodiscard]] Point global(const Point& point) const {
    return origin + (point[0] * axes[0] + point[1] * axes[1] + point[2] * axes[2]);
  }
};

/// All is in the frame's coordinates.
struct FlatSoup {
  struct Details {
    Index plane;
    std::array<Index, 3> vertices;  // the same for corners that were welded
    double height;                  // above the plane, as it was drawn
    bool faces_up;                  // along the plane's normal, as it was drawn
  };

  int dim;
  Frame frame;  // along the largest planes
  std::vector<Facet> facets{};
  std::vector<Details> details{};
  std::vector<Plane> planes{};
  std::array<std::set<double>, 3> aligned{};  // the offsets of those that lie across each axis

  /// The axis that a plane lies exactly across, or -1.
  [[nodiscard]] static int axis_of(const Plane& plane);
  /// Turns a plane that lies across an axis, as far as `snap` tells at these points, exactly so. It then
  /// joins an earlier plane of that kind within half of `snap`.
  void align(Plane& plane, std::span<const Point> points, double snap);
};

/// Corners within `snap` of each other are welded, and what lies that near a larger plane is flattened onto
/// it. Facets that are left with no area go.
FlatSoup flattened(int dim, std::vector<Facet> facets, double snap, bool may_turn);

/// Those that are narrower than `size`, and meet another at a shallow angle.
void mark_round_planes(FlatSoup& soup, double size);

}  // namespace dgwave
