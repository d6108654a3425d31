// The nodal triangle or tetrahedron of one order, and its operators.
#pragma once

#include <span>
#include <vector>

#include "kernels/problem.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {

/// Evaluates nodal values at fixed points of an element.
class Interpolation {
 public:
  Interpolation(std::size_t points, std::vector<double> weights)
      : points_(points), weights_(std::move(weights)) {}

  /// `values` is [node][field] for one element; `result` gets one field at each point.
  void apply(const double* values, int fields, int field, std::vector<double>& result) const;

 private:
  std::size_t points_;
  std::vector<double> weights_;  // [node][point]
};

class ReferenceElement {
 public:
  ReferenceElement(int dim, int order);

  [[nodiscard]] const std::vector<Barycentric>& nodes() const { return nodes_; }
  [[nodiscard]] const ElementMatrices& matrices() const { return matrices_; }

  /// Each node's Lagrange polynomial at a point.
  [[nodiscard]] std::vector<double> basis_at(const Barycentric& point) const;
  [[nodiscard]] Interpolation interpolation_to(std::span<const Barycentric> points) const;

  /// The nodal values whose integrals against the basis, over unit measure, are `moments`.
  [[nodiscard]] std::vector<double> solve_mass(std::span<const double> moments) const;

  /// Entry k: the largest eigenvalue of the sum of k + 1 faces' lifts, each of its own trace.
  [[nodiscard]] const std::vector<double>& trace_constants() const { return trace_constants_; }

 private:
  std::vector<std::vector<int>> exponents_;
  std::vector<Barycentric> nodes_;
  std::vector<long double> to_nodal_;  // the inverse Vandermonde matrix, [node][mode]
  std::vector<double> inverse_mass_;
  ElementMatrices matrices_;
  std::vector<double> trace_constants_;
};

}  // namespace dgwave
