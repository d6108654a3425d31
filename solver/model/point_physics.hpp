// The physics of an equation chosen at run time, for the set-up's work at single points.
#pragma once

#include "kernels/problem/shape.hpp"
#include "mesh/point.hpp"

namespace dgwave {

/// Fields past the equation's last are zero.
using PointState = Array<double, max_fields>;

/// As in kernels/physics. Materials and couplings are rows of an Operator's tables.
struct PointPhysics {
  PointState (*flux)(const Point& n, const PointState& q);
  PointState (*respond)(const double* material, bool anisotropic, const PointState& t);
  PointState (*upwind)(const double* coupling, const Point& n, const PointState& jump);

  /// The wave that travels along a unit vector at `speed` in an isotropic medium, and whose force or flow is
  /// `seed`.
  [[nodiscard]] PointState plane_wave(const double* material, double speed, const Point& direction,
                                      const PointState& seed) const {
    return seed + (1 / speed) * respond(material, false, flux(direction, seed));
  }
};

PointPhysics physics_of(Equation equation, int dim);

}  // namespace dgwave
