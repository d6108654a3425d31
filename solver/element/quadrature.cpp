#include "solver/element/quadrature.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "solver/element/cubature_table.hpp"

namespace dgwave {
namespace {

constexpr int newton_steps = 8;

/// P_n(x) and its derivative, for |x| < 1.
std::pair<double, double> legendre(int n, double x) {
  double below = 1;
  double value = x;
  for (int k = 2; k <= n; ++k) below = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * below) / k);
  return {value, n * (below - x * value) / (1 - x * x)};
}

}  // namespace

LineRule gauss_legendre(int count) {
  LineRule rule;
  for (int i = 0; i < count; ++i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < newton_steps; ++step) x -= legendre(count, x).first / legendre(count, x).second;
    rule.points.push_back((x + 1) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * std::pow(legendre(count, x).second, 2)));
  }
  return rule;
}

std::vector<double> lobatto_points(int degree) {
  if (degree == 0) return {0.5};
  std::vector<double> points{0};
  for (int i = 1; i < degree; ++i) {
    // Roots of (1 - x^2) P', whose derivative is -n (n + 1) P.
    double x = -std::cos(std::numbers::pi * i / degree);
    for (int step = 0; step < newton_steps; ++step) {
      const auto [value, slope] = legendre(degree, x);
      x += (1 - x * x) * slope / (degree * (degree + 1) * value);
    }
    points.push_back((x + 1) / 2);
  }
  points.push_back(1);
  return points;
}

LineRule gauss_lobatto(int degree) {
  LineRule rule{lobatto_points(degree), {}};
  for (const double point : rule.points) {
    const double value = point == 0 || point == 1 ? 1 : legendre(degree, 2 * point - 1).first;
    rule.weights.push_back(1 / (degree * (degree + 1) * value * value));
  }
  return rule;
}

PointRule product_rule(int dim, const LineRule& line) {
  if (dim == 0) return {{CellPoint{}}, {1}};
  const PointRule base = product_rule(dim - 1, line);
  PointRule rule;
  for (std::size_t j = 0; j < base.points.size(); ++j) {
    for (std::size_t i = 0; i < line.points.size(); ++i) {
      rule.points.emplace_back(base.points[j])[dim] = line.points[i];
      rule.weights.push_back(base.weights[j] * line.weights[i]);
    }
  }
  return rule;
}

PointRule simplex_rule(int dim, int count) {
  if (dim == 0) return {{{1, 0, 0, 0}}, {1}};
  // A simplex is a stack of shrinking copies of its base.
  const PointRule base = simplex_rule(dim - 1, count);
  const LineRule heights = gauss_legendre(count);
  PointRule rule;
  for (int i = 0; i < count; ++i) {
    const double shrink = 1 - heights.points[i];
    for (std::size_t j = 0; j < base.points.size(); ++j) {
      CellPoint& point = rule.points.emplace_back(base.points[j]);
      for (double& weight : point) weight *= shrink;
      point[dim] = heights.points[i];
      rule.weights.push_back(dim * std::pow(shrink, dim - 1) * heights.weights[i] * base.weights[j]);
    }
  }
  return rule;
}

PointRule compact_rule(int dim, int order) {
  if (dim == 1) return simplex_rule(1, order + 1);
  PointRule rule;
  for (const CubaturePoint& point : cubature_table) {
    if (point.dim != dim || point.order != order) continue;
    rule.points.push_back({1 - point.x - point.y - point.z, point.x, point.y, point.z});
    rule.weights.push_back(point.weight);
  }
  return rule;
}

}  // namespace dgwave
