// The equispaced nodes of a cell, and their Lagrange polynomials.
#pragma once

#include <array>
#include <vector>

#include "mesh/topology.hpp"

namespace dgwave {

constexpr int max_geometry_order = 6;

class Lattice {
 public:
  /// A node's place, times the order.
  using Node = std::array<int, 4>;

  Lattice(CellShape shape, int dim, int order);

  /// In lexicographic order.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::size_t number_of(const Node& node) const;
  /// Of the node nearest to a point.
  [[nodiscard]] std::size_t number_at(const CellPoint& point) const;
  [[nodiscard]] std::vector<CellPoint> points() const;

  /// Appends, for each node, its polynomial's value and then its derivatives by coordinates 1 ... 3.
  void append_shapes(const CellPoint& point, std::vector<std::array<double, 4>>& shapes) const;

 private:
  CellShape shape_;
  int dim_, order_;
  std::vector<Node> nodes_;
};

/// Up to max_geometry_order.
const Lattice& geometry_lattice(CellShape shape, int dim, int order);

}  // namespace dgwave
