// A quantity that is given on a regular grid.
#pragma once

#include <vector>

#include "mesh/point.hpp"

namespace dgwave {

struct Grid {
  int dim = 3;
  Point origin{}, spacing{1, 1, 1};
  std::array<std::size_t, 3> counts{1, 1, 1}, strides{};
  int stencil = 2;  // samples along each axis that a value is interpolated from: 2 or 4
  std::vector<double> values;

  [[nodiscard]] Bounds bounds() const;
  /// Up to half a spacing beyond its edge the edge's values hold. An axis of one sample has no end.
  [[nodiscard]] bool covers(const Point& point) const;
  [[nodiscard]] double at(const Point& point) const;
};

}  // namespace dgwave
