// The triangle or tetrahedron of one order, and its operators.
#pragma once

#include <span>
#include <vector>

#include "kernels/bernstein.hpp"
#include "kernels/problem.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {

/// A linear map between one field's coefficients in an element and its values at points there.
class ElementMap {
 public:
  ElementMap(std::size_t outputs, std::vector<double> weights)
      : outputs_(outputs), weights_(std::move(weights)) {}

  /// The inputs lie `stride` apart.
  void apply(const double* values, std::size_t stride, std::vector<double>& result) const;

 private:
  std::size_t outputs_;
  std::vector<double> weights_;  // [input][output]
};

class ReferenceElement {
 public:
  ReferenceElement(int dim, int order);

  [[nodiscard]] const ElementMatrices& matrices() const { return matrices_; }

  /// Where functions are interpolated, and the map from their values there to coefficients.
  [[nodiscard]] const std::vector<Barycentric>& points() const { return points_; }
  [[nodiscard]] ElementMap interpolation() const { return {points_.size(), from_points_}; }

  /// Each node's polynomial at a point.
  [[nodiscard]] std::vector<double> basis_at(const Barycentric& point) const;
  [[nodiscard]] ElementMap values_at(std::span<const Barycentric> points) const;

  /// The coefficients whose integrals against the basis, over unit measure, are `moments`.
  [[nodiscard]] std::vector<double> solve_mass(std::span<const double> moments) const;

  /// Entry k: the largest eigenvalue of the sum of k + 1 faces' lifts, each of its own trace.
  [[nodiscard]] const std::vector<double>& trace_constants() const { return trace_constants_; }

 private:
  int order_;
  std::vector<bernstein::Exponents> exponents_;
  std::vector<Barycentric> points_;
  std::vector<double> from_points_;  // [point][node]
  std::vector<double> inverse_mass_;
  ElementMatrices matrices_;
  std::vector<double> trace_constants_;
};

}  // namespace dgwave
