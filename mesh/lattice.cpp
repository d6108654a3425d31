#include "mesh/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/lists.hpp"

namespace dgwave {

Lattice::Lattice(CellShape shape, int dim, int order) : shape_(shape), dim_(dim), order_(order) {
  for (int a = 0; a <= order && shape == CellShape::hex; ++a) {
    for (int b = 0; b <= order; ++b) {
      for (int c = 0; c <= (dim == 3 ? order : 0); ++c) nodes_.push_back({0, a, b, c});
    }
  }
  for (int a = 0; a <= order && shape == CellShape::simplex; ++a) {
    for (int b = 0; a + b <= order; ++b) {
      for (int c = dim == 3 ? 0 : order - a - b; a + b + c <= order; ++c)
        nodes_.push_back({a, b, c, order - a - b - c});
    }
  }
}

std::size_t Lattice::number_of(const Node& node) const {
  return std::lower_bound(nodes_.begin(), nodes_.end(), node) - nodes_.begin();
}

std::size_t Lattice::number_at(const CellPoint& point) const {
  Node node{};
  for (int i = 0; i < 4; ++i) node[i] = static_cast<int>(std::lround(order_ * point[i]));
  return number_of(node);
}

std::vector<CellPoint> Lattice::points() const {
  std::vector<CellPoint> points(size());
  for (std::size_t node = 0; node < size(); ++node) {
    for (int i = 0; i < 4; ++i) points[node][i] = static_cast<double>(nodes_[node][i]) / order_;
  }
  return points;
}

void Lattice::append_shapes(const CellPoint& point, std::vector<std::array<double, 4>>& shapes) const {
  // A node's polynomial is a product of binomial(order x height, its own entry): over the faces of any cell.
  using Factors = std::array<std::array<double, max_geometry_order + 1>, 4>;
  const auto binomials = [&](double start, double direction) {
    std::pair<Factors, Factors> found{};
    auto& [values, changes] = found;
    for (int i = 0; i < 4; ++i) {
      values[i][0] = 1;
      for (int k = 1; k <= order_; ++k) {
        const double next = (order_ * (start + direction * point[i]) - (k - 1)) / k;
        changes[i][k] = changes[i][k - 1] * next + values[i][k - 1] * direction * order_ / k;
        values[i][k] = values[i][k - 1] * next;
      }
    }
    return found;
  };
  Factors factors, slopes;
  std::tie(factors, slopes) = binomials(0, 1);
  if (shape_ == CellShape::hex) {
    const auto [opposite, opposite_slopes] = binomials(1, -1);
    for (int i = 1; i <= dim_; ++i) {
      for (int k = 0; k <= order_; ++k) {
        slopes[i][k] =
            slopes[i][k] * opposite[i][order_ - k] + factors[i][k] * opposite_slopes[i][order_ - k];
        factors[i][k] *= opposite[i][order_ - k];
      }
    }
  }
  for (const Node& node : nodes_) {
    const auto product = [&](int differentiated) {
      double value = 1;
      for (int i = 0; i < 4; ++i) value *= (i == differentiated ? slopes : factors)[i][node[i]];
      return value;
    };
    const double by_first = product(0);
    shapes.push_back({product(-1), product(1) - by_first, product(2) - by_first, product(3) - by_first});
  }
}

const Lattice& geometry_lattice(CellShape shape, int dim, int order) {
  static const std::vector<Lattice> all =
      transformed(sequence<int>(std::size_t{4} * max_geometry_order),
                  [](int i) { return Lattice(CellShape(i / 2 % 2), 2 + i % 2, 1 + i / 4); });
  return all[4 * (order - 1) + 2 * static_cast<int>(shape) + dim - 2];
}

}  // namespace dgwave
