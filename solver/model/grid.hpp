// A quantity that is given on a grid.
#pragma once

#include <optional>
#include <vector>

#include "mesh/point.hpp"

namespace dgwave {

/// A function of x and y, bilinear between its values at the points of a square lattice. PROJ is too slow to
/// call at every node, and is not safe on several threads.
struct PlaneTable {
  Bounds bounds;
  std::size_t count;  // along each side
  std::vector<Point> values{};

  [[nodiscard]] Point at(const Point& point) const;
};

/// Gives a point's coordinates along the axes of a grid that are not the mesh's, in about metres. Upright
/// lines stay upright.
struct GridProjection {
  PlaneTable table;  // of the height zero
  double top;        // of the grid, which goes on upwards

  Point operator()(const Point& point) const {
    Point own = table.at(point);
    own[2] = std::min(own[2] + point[2], top);
    return own;
  }
};

struct Grid {
  int dim = 3;
  /// By axis, the samples' coordinates: ascending or descending, and at least one.
  std::array<std::vector<double>, 3> axes{{{0}, {0}, {0}}};
  std::array<std::size_t, 3> strides{};
  int stencil = 2;             // samples along each axis that a value is interpolated from: 1, 2 or 4
  std::vector<double> values;  // NaN where there is none
  std::optional<GridProjection> to_own{};
  /// By axis, the samples that `values` has.
  std::array<std::size_t, 3> first_held{}, end_held{SIZE_MAX, SIZE_MAX, SIZE_MAX};

  /// Of a grid that holds all its samples: a copy with only those that points in a box of the mesh need.
  [[nodiscard]] Grid window(const Bounds& box) const;
  /// In its own coordinates.
  [[nodiscard]] Bounds bounds() const;
  /// By a Gaussian of that standard deviation along every axis. It fills gaps within its reach.
  void smooth(double width);
  /// The largest of the axes' mean spacings.
  [[nodiscard]] double spacing() const;
  /// Up to half a spacing beyond its edge the edge's values hold. An axis of one sample has no end.
  [[nodiscard]] bool covers(const Point& point) const;
  [[nodiscard]] double at(const Point& point) const;
  /// Moves a point onto the nearest sample, along each axis whose samples there are closer than `spacing`.
  [[nodiscard]] Point snapped(const Point& in_mesh, double spacing) const;
  /// The nearest sample's position, if some of those that the value is made of are zero and others are not.
  [[nodiscard]] std::optional<Point> sample_beside_zeros(const Point& point) const;
};

}  // namespace dgwave
