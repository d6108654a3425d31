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

/// A collapsed product of Gauss rules with `count` points each, exact to degree 2 count - dim.
struct SimplexRule {
  std::vector<Barycentric> points;
  std::vector<double> weights;  // summing to one
};
SimplexRule simplex_rule(int dim, int count);

/// Exact to twice the order with few points, all inside and with positive weights. `dim` may be 1.
SimplexRule compact_rule(int dim, int order);

}  // namespace dgwave
