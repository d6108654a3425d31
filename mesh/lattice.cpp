#include "mesh/lattice.hpp"

#include <algorithm>
#include <cmath>

namespace dgwave {

Lattice::Lattice(int dim, int order) : order_(order) {
  for (int a = 0; a <= order; ++a) {
    for (int b = 0; a + b <= order; ++b) {
      for (int c = dim == 3 ? 0 : order - a - b; a + b + c <= order; ++c)
        nodes_.push_back({a, b, c, order - a - b - c});
    }
  }
}

std::size_t Lattice::number_of(const Node& node) const {
  return std::lower_bound(nodes_.begin(), nodes_.end(), node) - nodes_.begin();
}

std::size_t Lattice::number_at(const Barycentric& point) const {
  Node node{};
  for (int i = 0; i < 4; ++i) node[i] = static_cast<int>(std::lround(order_ * point[i]));
  return number_of(node);
}

std::vector<Barycentric> Lattice::points() const {
  std::vector<Barycentric> points(size());
  for (std::size_t node = 0; node < size(); ++node) {
    for (int i = 0; i < 4; ++i) points[node][i] = static_cast<double>(nodes_[node][i]) / order_;
  }
  return points;
}

void Lattice::append_shapes(const Barycentric& point, std::vector<std::array<double, 4>>& shapes) const {
  // A node's polynomial is the product over the vertices of binomial(order x coordinate, its own entry).
  std::array<std::array<double, max_geometry_order + 1>, 4> factors{}, slopes{};
  for (int i = 0; i < 4; ++i) {
    factors[i][0] = 1;
    for (int k = 1; k <= order_; ++k) {
      const double next = (order_ * point[i] - (k - 1)) / k;
      slopes[i][k] = slopes[i][k - 1] * next + factors[i][k - 1] * order_ / k;
      factors[i][k] = factors[i][k - 1] * next;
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

const Lattice& geometry_lattice(int dim, int order) {
  static const std::vector<Lattice> all = [] {
    std::vector<Lattice> made;
    made.reserve(std::size_t{2} * max_geometry_order);
    for (int i = 0; i < 2 * max_geometry_order; ++i) made.emplace_back(2 + i % 2, 1 + i / 2);
    return made;
  }();
  return all[2 * (order - 1) + dim - 2];
}

}  // namespace dgwave
