// What a straight simplex costs and gives: its inradius sets the time step, and its long edges the error.
#pragma once

#include "mesh/point.hpp"

namespace dgwave {

/// Gmsh's size over the sixth-power mean of a cell's edges.
constexpr double size_of_long_edge(int dim) { return dim == 3 ? 1 / 1.41 : 1 / 1.015; }

struct SimplexMeasures {
  double inradius;     // negative if it is left-handed
  double sixth_power;  // the mean over its edges

  /// As Gmsh counts it. The long edges count most, since waves along them err most.
  [[nodiscard]] double size(int dim) const { return std::pow(sixth_power, 1.0 / 6) * size_of_long_edge(dim); }
};

inline SimplexMeasures measures_of(int dim, const std::array<Point, 4>& corners) {
  const Point a = corners[1] - corners[0], b = corners[2] - corners[0], ab = cross(a, b);
  const auto sixth = [](const Point& edge) {
    const double square = dot(edge, edge);
    return square * square * square;
  };
  if (dim == 2) return {ab[2] / (norm(a) + norm(b) + norm(a - b)), (sixth(a) + sixth(b) + sixth(a - b)) / 3};
  const Point c = corners[3] - corners[0];
  const double volume = dot(ab, c);
  const Point bc = cross(b, c), ca = cross(c, a);
  return {volume > 0 ? volume / (norm(ab) + norm(bc) + norm(ca) + norm(ab + bc + ca)) : -1,
          (sixth(a) + sixth(b) + sixth(c) + sixth(a - b) + sixth(b - c) + sixth(c - a)) / 6};
}

}  // namespace dgwave
