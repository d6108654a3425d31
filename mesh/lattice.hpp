// The equispaced nodes of a simplex, and their Lagrange polynomials.
#pragma once

#include <array>
#include <vector>

namespace dgwave {

/// Weights of a cell's vertices, summing to one; the last is zero in 2D.
using Barycentric = std::array<double, 4>;

constexpr int max_geometry_order = 6;

class Lattice {
 public:
  /// A node's barycentric coordinates, times the order.
  using Node = std::array<int, 4>;

  Lattice(int dim, int order);

  /// In lexicographic order.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::size_t number_of(const Node& node) const;
  /// Of the node nearest to a point.
  [[nodiscard]] std::size_t number_at(const Barycentric& point) const;
  [[nodiscard]] std::vector<Barycentric> points() const;

  /// Appends, for each node, its polynomial's value and then its derivatives by coordinates 1 ... 3.
  void append_shapes(const Barycentric& point, std::vector<std::array<double, 4>>& shapes) const;

 private:
  int order_;
  std::vector<Node> nodes_;
};

/// Up to max_geometry_order.
const Lattice& geometry_lattice(int dim, int order);

}  // namespace dgwave
