// The triangle or tetrahedron of one order, and its operators.
#pragma once

#include <span>
#include <vector>

#include "kernels/problem/element_type.hpp"
#include "kernels/simplex/bernstein.hpp"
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
  [[nodiscard]] const ElementMap& interpolation() const { return interpolation_; }

  /// Each node's polynomial at a point.
  [[nodiscard]] std::vector<double> basis_at(const Barycentric& point) const;
  [[nodiscard]] ElementMap values_at(std::span<const Barycentric> points) const;

  /// For unit measure.
  [[nodiscard]] const std::vector<double>& inverse_mass() const { return inverse_mass_; }
  /// For compact_rule.
  [[nodiscard]] CubatureMatrices cubature_matrices() const;

  /// [its face node][face node]: the projection of a trace onto the polynomials of another order. To a higher
  /// one it is exact.
  [[nodiscard]] std::vector<double> trace_map(int order) const;

  /// Entry k: the largest eigenvalue of the sum of k + 1 faces' lifts, each of its own trace.
  [[nodiscard]] const std::vector<double>& trace_constants() const { return trace_constants_; }

 private:
  int dim_, order_;
  std::vector<bernstein::Exponents> exponents_;
  std::vector<Barycentric> points_;
  ElementMap interpolation_{0, {}};
  std::vector<double> inverse_mass_;
  ElementMatrices matrices_;
  std::vector<double> trace_constants_;
};

}  // namespace dgwave
