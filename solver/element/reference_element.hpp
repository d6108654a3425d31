// The polynomials of one shape and order, and their operators.
#pragma once

#include <memory>
#include <span>

#include "kernels/problem/element_type.hpp"
#include "solver/element/element_map.hpp"
#include "solver/element/quadrature.hpp"

namespace dgwave {

/// The highest degree of polynomial along each of a hexahedron's own axes.
using Degrees = std::array<int, 3>;

class ReferenceElement {
 public:
  virtual ~ReferenceElement() = default;

  [[nodiscard]] const ElementMatrices& matrices() const { return matrices_; }
  /// Where functions are interpolated, and the map from their values there to coefficients.
  [[nodiscard]] const std::vector<CellPoint>& points() const { return points_; }
  [[nodiscard]] const ElementMap& interpolation() const { return interpolation_; }

  /// Each node's polynomial at a point.
  [[nodiscard]] virtual std::vector<double> basis_at(const CellPoint& point) const = 0;
  /// The same, but a hexahedron leaves out the Legendre polynomials above those degrees.
  [[nodiscard]] virtual std::vector<double> smoothed_at(const CellPoint& point, Degrees /*degrees*/) const {
    return basis_at(point);
  }
  [[nodiscard]] virtual ElementMap values_at(std::span<const CellPoint> points) const = 0;
  /// As ElementType has them.
  [[nodiscard]] virtual std::vector<double> lattice_values() const = 0;
  /// For element_rule.
  [[nodiscard]] virtual CubatureMatrices cubature_matrices() const = 0;
  /// [its face node][face node]: the projection of a trace onto the polynomials of another order. To a higher
  /// one it is exact on a simplex.
  [[nodiscard]] virtual std::vector<double> trace_map(int order) const = 0;

  /// For unit measure. A hexahedron's is diagonal, and not kept.
  [[nodiscard]] const std::vector<double>& inverse_mass() const { return inverse_mass_; }
  /// What bounds the operator if k + 1 of a simplex's faces, or of a hexahedron's axes, have a speed times
  /// gradient of one. For a simplex it is the largest eigenvalue of the sum of their lifts, each of its own
  /// trace.
  [[nodiscard]] const std::vector<double>& trace_constants() const { return trace_constants_; }

 protected:
  std::vector<CellPoint> points_;
  ElementMap interpolation_;
  std::vector<double> inverse_mass_, trace_constants_;
  ElementMatrices matrices_;
};

std::unique_ptr<ReferenceElement> simplex_element(int dim, int order);
std::unique_ptr<ReferenceElement> hex_element(const Shape& shape);

inline std::unique_ptr<ReferenceElement> element_of(const Shape& shape) {
  return shape.is_hex() ? hex_element(shape) : simplex_element(shape.dim, shape.order);
}

/// On the jumps of forces and of flows between hexahedra, as parts of the upwind flux's.
struct Penalties {
  double force = 1, flow = 1;
};
Penalties hex_penalties(Equation equation, int dim);

/// A hexahedron's trace constants are for a solid whose vs / vp is the root of a third. Others multiply them
/// by this.
double hex_rate_factor(double shear_ratio);

}  // namespace dgwave
