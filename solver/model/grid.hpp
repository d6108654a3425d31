// A quantity that is given on a grid.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mesh/point.hpp"

namespace dgwave {

struct Grid {
  int dim = 3;
  /// By axis, the samples' coordinates: ascending or descending, and at least one.
  std::array<std::vector<double>, 3> axes{{{0}, {0}, {0}}};
  std::array<std::size_t, 3> strides{};
  int stencil = 2;             // samples along each axis that a value is interpolated from: 1, 2 or 4
  std::vector<double> values;  // NaN where there is none
  /// For a grid whose axes are not the mesh's: a point's coordinates along them, in about metres. Its upright
  /// lines must stay upright.
  std::function<Point(const Point&)> to_own{};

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
