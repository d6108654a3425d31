#include "solver/grid.hpp"

namespace dgwave {

Bounds Grid::bounds() const {
  Bounds bounds;
  Point last = origin;
  for (int axis = 0; axis < dim; ++axis) last[axis] += spacing[axis] * static_cast<double>(counts[axis] - 1);
  bounds.include(origin);
  bounds.include(last);
  return bounds;
}

bool Grid::covers(const Point& point) const {
  for (int axis = 0; axis < dim; ++axis) {
    const double place = (point[axis] - origin[axis]) / spacing[axis];
    if (counts[axis] > 1 && (place < -0.501 || place > static_cast<double>(counts[axis]) - 0.499))
      return false;
  }
  return true;
}

double Grid::at(const Point& point) const {
  std::array<std::array<double, 4>, 3> weights{};
  std::array<std::size_t, 3> sizes{};
  std::size_t first = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto count = static_cast<double>(counts[axis]);
    const double size = std::min<double>(stencil, count);
    const double place = std::clamp((point[axis] - origin[axis]) / spacing[axis], 0.0, count - 1);
    const double start = std::clamp(std::floor(place + 1 - size / 2), 0.0, count - size);
    first += static_cast<std::size_t>(start) * strides[axis];
    sizes[axis] = static_cast<std::size_t>(size);
    for (int i = 0; i < size; ++i) {
      weights[axis][i] = 1;
      for (int j = 0; j < size; ++j) weights[axis][i] *= i == j ? 1 : (place - start - j) / (i - j);
    }
  }
  // About the first sample, so that a constant stays one to the bit.
  double sum = 0;
  for (std::size_t i = 0; i < sizes[0]; ++i) {
    for (std::size_t j = 0; j < sizes[1]; ++j) {
      for (std::size_t k = 0; k < sizes[2]; ++k) {
        sum += weights[0][i] * weights[1][j] * weights[2][k] *
               (values[first + i * strides[0] + j * strides[1] + k * strides[2]] - values[first]);
      }
    }
  }
  return values[first] + sum;
}

}  // namespace dgwave
