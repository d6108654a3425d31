// The physics of an equation chosen at run time, for the set-up's work at single points.
#pragma once

#include <complex>
#include <tuple>

#include "kernels/physics/riemann.hpp"
#include "kernels/problem/shape.hpp"
#include "mesh/point.hpp"

namespace dgwave {

/// Fields past the equation's last are zero.
using PointState = Array<double, max_fields>;

using ComplexState = std::array<std::complex<double>, max_fields>;

/// Its real and imaginary parts.
inline std::array<PointState, 2> parts_of(const ComplexState& state) {
  std::array<PointState, 2> parts{};
  for (int i = 0; i < max_fields; ++i)
    std::tie(parts[0][i], parts[1][i]) = std::pair(state[i].real(), state[i].imag());
  return parts;
}

/// Of a wave that meets the impedance `beyond`, which may be infinite.
inline Coupling<double> coupling_of(double own, double beyond) {
  const double by_force = own + beyond > 0 ? 1 / (own + beyond) : 0;
  const double by_flow = std::isinf(beyond) ? -1 : -beyond * by_force;
  return {-own * by_force, -own * by_flow, by_force, by_flow};
}

/// As in kernels/physics. Materials and couplings are rows of an Operator's tables.
struct PointPhysics {
  PointState (*flux)(const Point& n, const PointState& q);
  PointState (*respond)(const double* material, bool anisotropic, const PointState& t);
  PointState (*upwind)(const double* coupling, const Point& n, const PointState& jump);

  /// The mean power of a sine with these amplitudes, through an area along a normal of that length.
  [[nodiscard]] double mean_power(const Point& normal, const ComplexState& amplitudes) const {
    const auto [real, imaginary] = parts_of(amplitudes);
    return (dot(real, flux(normal, real)) + dot(imaginary, flux(normal, imaginary))) / 4;
  }

  /// The wave that travels along a unit vector at `speed` in an isotropic medium, and whose force or flow is
  /// `seed`.
  [[nodiscard]] PointState plane_wave(const double* material, double speed, const Point& direction,
                                      const PointState& seed) const {
    return seed + (1 / speed) * respond(material, false, flux(direction, seed));
  }
};

PointPhysics physics_of(Equation equation, int dim);

}  // namespace dgwave
