#include "solver/model/grid.hpp"

#include <utility>

#include "core/error.hpp"

namespace dgwave {

namespace {

/// In samples; beyond the ends, by the spacing there.
double place_along(const std::vector<double>& axis, double coordinate) {
  if (axis.size() == 1) return 0;
  const bool ascends = axis[1] > axis[0];
  const auto after = std::partition_point(axis.begin() + 1, axis.end() - 1,
                                          [&](double each) { return (each < coordinate) == ascends; });
  return static_cast<double>(after - axis.begin() - 1) + (coordinate - after[-1]) / (after[0] - after[-1]);
}

double place_within(const std::vector<double>& axis, double coordinate) {
  return std::clamp(place_along(axis, coordinate), 0.0, static_cast<double>(axis.size() - 1));
}

Point own_point(const Grid& grid, const Point& point) { return grid.to_own ? (*grid.to_own)(point) : point; }

/// The inverse of that, by Newton's method from a point nearby.
Point mesh_point(const Grid& grid, const Point& own, Point point) {
  if (!grid.to_own) return own;
  for (int round = 0; round < 4; ++round) {
    const Point here = (*grid.to_own)(point), miss = own - here;
    const Point a = (*grid.to_own)(point + Point{1, 0, 0}) - here,
                b = (*grid.to_own)(point + Point{0, 1, 0}) - here;
    point = point + Point{cross(miss, b)[2] / cross(a, b)[2], cross(a, miss)[2] / cross(a, b)[2], miss[2]};
  }
  return point;
}

/// Calls `visit(value, weight)` for each sample that the value at a point is made of.
template <class Visit>
void for_stencil(const Grid& grid, const Point& in_mesh, const Visit& visit) {
  const Point point = own_point(grid, in_mesh);
  std::array<std::array<double, 4>, 3> weights{};
  std::array<std::size_t, 3> sizes{};
  std::size_t first = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& all = grid.axes[axis];
    const auto count = static_cast<double>(all.size());
    const double place = place_within(all, point[axis]);
    // A point on a sample takes nothing from its neighbours.
    const double size =
        std::abs(place - std::round(place)) < 1e-9 ? 1 : std::min<double>(grid.stencil, count);
    const auto start =
        static_cast<std::size_t>(std::clamp(std::floor(place + 1 - size / 2), 0.0, count - size));
    sizes[axis] = static_cast<std::size_t>(size);
    if (start < grid.first_held[axis] || start + sizes[axis] > grid.end_held[axis])
      fail("a grid is sampled outside its window");
    first += (start - grid.first_held[axis]) * grid.strides[axis];
    for (int i = 0; i < size; ++i) {
      weights[axis][i] = 1;
      for (int j = 0; j < size; ++j)
        weights[axis][i] *= i == j ? 1 : (point[axis] - all[start + j]) / (all[start + i] - all[start + j]);
    }
  }
  for (std::size_t i = 0; i < sizes[0]; ++i) {
    for (std::size_t j = 0; j < sizes[1]; ++j) {
      for (std::size_t k = 0; k < sizes[2]; ++k)
        visit(grid.values[first + i * grid.strides[0] + j * grid.strides[1] + k * grid.strides[2]],
              weights[0][i] * weights[1][j] * weights[2][k]);
    }
  }
}

}  // namespace

Point PlaneTable::at(const Point& point) const {
  const auto last = static_cast<double>(count - 1);
  const double x = last * (point[0] - bounds.min[0]) / (bounds.max[0] - bounds.min[0]);
  const double y = last * (point[1] - bounds.min[1]) / (bounds.max[1] - bounds.min[1]);
  const double i = std::clamp(std::floor(x), 0.0, last - 1), j = std::clamp(std::floor(y), 0.0, last - 1);
  const Point* near = &values[static_cast<std::size_t>(i) * count + static_cast<std::size_t>(j)];
  const Point low = near[0] + (y - j) * (near[1] - near[0]),
              high = near[count] + (y - j) * (near[count + 1] - near[count]);
  return low + (x - i) * (high - low);
}

Grid Grid::window(const Bounds& box) const {
  constexpr int steps = 8;  // along a side, which a projection bends
  constexpr double margin = 3;
  Bounds own = to_own ? Bounds() : box;
  for (int i = 0; i <= steps && to_own; ++i) {
    for (int j = 0; j <= steps; ++j) {
      for (const double height : {-HUGE_VAL, HUGE_VAL})
        own.include((*to_own)({std::lerp(box.min[0], box.max[0], 1.0 * i / steps),
                               std::lerp(box.min[1], box.max[1], 1.0 * j / steps), height}));
    }
  }
  Grid part{dim, axes, {}, stencil, {}, to_own};
  std::size_t size = 1;
  for (int axis = 2; axis >= 0; --axis) {
    const auto [low, high] = std::ranges::minmax(
        {place_within(axes[axis], own.min[axis]), place_within(axes[axis], own.max[axis])});
    part.first_held[axis] = static_cast<std::size_t>(std::max(0.0, low - margin));
    part.end_held[axis] = std::min(axes[axis].size(), static_cast<std::size_t>(high + margin) + 2);
    part.strides[axis] = std::exchange(size, size * (part.end_held[axis] - part.first_held[axis]));
  }
  part.values.reserve(size);
  for (std::size_t i = part.first_held[0]; i < part.end_held[0]; ++i) {
    for (std::size_t j = part.first_held[1]; j < part.end_held[1]; ++j) {
      for (std::size_t k = part.first_held[2]; k < part.end_held[2]; ++k)
        part.values.push_back(values[i * strides[0] + j * strides[1] + k * strides[2]]);
    }
  }
  return part;
}

Bounds Grid::bounds() const {
  Bounds bounds;
  bounds.include({axes[0].front(), axes[1].front(), axes[2].front()});
  bounds.include({axes[0].back(), axes[1].back(), axes[2].back()});
  return bounds;
}

void Grid::smooth(double width) {
  std::vector<double> next(values.size()), weights;
  for (int axis = 0; axis < dim; ++axis, values.swap(next)) {
    const std::vector<double>& all = axes[axis];
    const std::size_t stride = strides[axis];
    for (std::size_t i = 0, first = 0; i < all.size(); ++i) {
      while (std::abs(all[i] - all[first]) > 4 * width) ++first;
      weights.clear();
      for (std::size_t j = first; j < all.size() && std::abs(all[j] - all[i]) <= 4 * width; ++j)
        weights.push_back(
            std::exp(-std::pow((all[j] - all[i]) / width, 2) / 2) *
            (all.size() > 1 ? std::abs(all[std::min(j + 1, all.size() - 1)] - all[j > 0 ? j - 1 : 0]) : 1));
      for (std::size_t line = 0; line < values.size() / all.size(); ++line) {
        const std::size_t start = line / stride * stride * all.size() + line % stride;
        double sum = 0, total = 0;
        for (std::size_t k = 0; k < weights.size(); ++k) {
          const double value = values[start + (first + k) * stride];
          sum += std::isnan(value) ? 0 : weights[k] * value;
          total += std::isnan(value) ? 0 : weights[k];
        }
        next[start + i * stride] = total > 0 ? sum / total : NAN;
      }
    }
  }
}

double Grid::spacing() const {
  double largest = 0;
  for (const std::vector<double>& axis : axes)
    largest = std::max(
        largest, std::abs(axis.back() - axis.front()) / std::max(1.0, static_cast<double>(axis.size()) - 1));
  return largest;
}

bool Grid::covers(const Point& point) const {
  const Point own = own_point(*this, point);
  for (int axis = 0; axis < dim; ++axis) {
    const double place = place_along(axes[axis], own[axis]);
    if (place < -0.501 || place > static_cast<double>(axes[axis].size()) - 0.499) return false;
  }
  return true;
}

double Grid::at(const Point& point) const {
  // About the first sample, so that a constant stays one to the bit.
  std::optional<double> first;
  double sum = 0;
  for_stencil(*this, point, [&](double value, double weight) {
    first = first.value_or(value);
    sum += weight * (value - *first);
  });
  return first.value() + sum;
}

std::optional<Point> Grid::sample_beside_zeros(const Point& point) const {
  bool zero = false, other = false;
  for_stencil(*this, point, [&](double value, double /*weight*/) { (value == 0 ? zero : other) = true; });
  if (!zero || !other) return std::nullopt;
  return snapped(point, HUGE_VAL);
}

Point Grid::snapped(const Point& in_mesh, double spacing) const {
  Point point = own_point(*this, in_mesh);
  for (int axis = 0; axis < dim; ++axis) {
    const std::vector<double>& all = axes[axis];
    if (all.size() == 1) continue;
    const auto nearest = static_cast<std::size_t>(std::lround(place_within(all, point[axis])));
    if (std::abs(all[nearest] - all[nearest > 0 ? nearest - 1 : 1]) < spacing) point[axis] = all[nearest];
  }
  return mesh_point(*this, point, in_mesh);
}

}  // namespace dgwave
