// The perfectly matched layer, for any equation, is the DG operator on a mesh whose vertices have moved by
// z x a real vector, where z = 1 / (shift + i omega). Any continuous move matches perfectly. The volume at a
// point becomes 1 + z j_1 + z^2 j_2 + z^3 j_3 times what it was, and the operator T_0 + z T_1 + z^2 T_2,
// where each T has the form of the ordinary one with other gradients. So -q_t is the r of
//
//     r = T_0 + m_1,      d m_k / dt = -shift m_k + T_k - j_k r + m_(k + 1),
//
// with as many memories m as axes are stretched.
#pragma once

#include "kernels/physics/riemann.hpp"

namespace dgwave {

template <class T>
DGWAVE_INLINE T at_least_zero(const T& value) {
  return value > 0 ? value : T{};
}

/// One point of a face in the layer.
///
/// Within one material `split` is 1. The flux is then the mean of the two sides, with a penalty for each axis
/// on the fields that travel along it. The upwind penalty mixes the axes, and the layer would amplify it.
///
/// Elsewhere `split` is 0, and as much of the moved face as lies along the face at rest takes the upwind
/// flux, so that a wall keeps its impedance.
template <class Physics, class T>
struct PmlFace {
  using State = Array<T, Physics::fields>;
  using Vector = Array<T, Physics::dim>;

  Array<Coupling<T>, Physics::waves> coupling;
  Vector normal;
  T split;

  /// For a face of unit size.
  [[nodiscard]] DGWAVE_INLINE State upwind_flux(const State& jump) const {
    return Physics::flux(normal, Physics::upwind(coupling, normal, jump));
  }

  /// What stands for A(outward) (q* - q) in the term whose face has that vector.
  [[nodiscard]] DGWAVE_INLINE State flux(const Vector& outward, const State& jump) const {
    const T along = (1 - split) * at_least_zero(dot(outward, normal));
    const T half = (T{} + 1) / 2;
    State sum = along * upwind_flux(jump) - Physics::flux(half * (outward - along * normal), jump);
    DGWAVE_UNROLL
    for (int i = 0; i < Physics::fields; ++i) {
      T penalty{};
      DGWAVE_UNROLL
      for (int axis = 0; axis < Physics::dim; ++axis) {
        const int wave = Physics::wave_along(axis, i);
        if (wave < 0) continue;
        penalty += split * at_least_zero(outward[axis] * normal[axis]) *
                   (Physics::is_force(i) ? coupling[wave].flow_by_force : coupling[wave].force_by_flow);
      }
      sum[i] += penalty * jump[i];
    }
    return sum;
  }
};

/// What the PML's plain damping adds to -q_t. For Maxwell's equations it is a conductivity, and so acts on E
/// alone.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> decay(const T& rate, Array<T, Physics::fields> q) {
  DGWAVE_UNROLL
  for (int i = 0; i < Physics::fields; ++i)
    q[i] = !Physics::is_electric || Physics::is_force(i) ? rate * q[i] : T{};
  return q;
}

}  // namespace dgwave
