#pragma once

#include <vector>

#include "mesh/geometry.hpp"

namespace dgwave {

/// On [0, 1], ascending; the weights sum to one.
struct LineRule {
  std::vector<double> points, weights;
};
LineRule gauss_legendre(int count);

/// The Gauss-Lobatto points of a degree on [0, 1]; the midpoint for degree 0.
std::vector<double> lobatto_points(int degree);

LineRule gauss_lobatto(int degree);

struct PointRule {
  std::vector<CellPoint> points;
  std::vector<double> weights;  // summing to one
};

/// A collapsed product of Gauss rules with `count` points each, exact to degree 2 count - dim.
PointRule simplex_rule(int dim, int count);

/// On a hexahedron, in the order of its nodes.
PointRule product_rule(int dim, const LineRule& line);

inline PointRule gauss_rule(CellShape shape, int dim, int count) {
  return shape == CellShape::hex ? product_rule(dim, gauss_legendre(count)) : simplex_rule(dim, count);
}

/// Exact to twice the order with few points, all inside and with positive weights. `dim` may be 1.
PointRule compact_rule(int dim, int order);

/// The one that the operator integrates with. A hexahedron's points are its nodes.
inline PointRule element_rule(CellShape shape, int dim, int order) {
  return shape == CellShape::hex ? product_rule(dim, gauss_lobatto(order)) : compact_rule(dim, order);
}

}  // namespace dgwave
