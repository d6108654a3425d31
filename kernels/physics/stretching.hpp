// The perfectly matched layer, for any equation. It divides the term T_d = A_d dq/dx_d of each axis, with its
// share of the face terms, by 1 + damping_d / (shift + i omega). That makes it T_d + memory_d, where
//
//     d memory_d / dt = -shift memory_d - damping_d (T_d + memory_d).
#pragma once

#include "kernels/physics/riemann.hpp"

namespace dgwave {

template <class T>
DGWAVE_INLINE T stretching_rate(const T& memory, const T& term, const T& damping, const T& shift) {
  return -shift * memory - damping * (term + memory);
}

/// The fields that A_d gives; it leaves the others zero.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::Products::channels> to_axis(int axis, const Array<T, Physics::fields>& q) {
  Array<T, Physics::Products::channels> picked;
  DGWAVE_UNROLL
  for (int i = 0; i < Physics::Products::channels; ++i) {
    picked[i] = q[Physics::axial_field(0, i)];
    DGWAVE_UNROLL
    for (int d = 1; d < Physics::dim; ++d) picked[i] = axis == d ? q[Physics::axial_field(d, i)] : picked[i];
  }
  return picked;
}

template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> from_axis(int axis,
                                                  const Array<T, Physics::Products::channels>& picked) {
  Array<T, Physics::fields> q{};
  DGWAVE_UNROLL
  for (int d = 0; d < Physics::dim; ++d) {
    DGWAVE_UNROLL
    for (int i = 0; i < Physics::Products::channels; ++i) {
      T& field = q[Physics::axial_field(d, i)];
      field = axis == d ? picked[i] : field;
    }
  }
  return q;
}

/// Adds length x A_d q.
template <class Physics, class T>
DGWAVE_INLINE void add_axial_flux(int axis, const T& length, const Array<T, Physics::fields>& q,
                                  Array<T, Physics::fields>& sum) {
  DGWAVE_UNROLL
  for (int i = 0; i < Physics::Products::channels; ++i) {
    // A_d exchanges its channels in pairs, each with a sign.
    const int from = Physics::axial_field(axis, Physics::partner(i));
    T& to = sum[Physics::axial_field(axis, i)];
    to = Physics::axial_sign(axis, i) > 0 ? to + length * q[from] : to - length * q[from];
  }
}

/// q* - q, with the parts that A(n) ignores averaged like the rest. A stretched normal sees those too, and only
/// so does the operator stay skew.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> whole_upwind(Array<Coupling<T>, Physics::waves> coupling,
                                                     const Array<T, Physics::dim>& n,
                                                     const Array<T, Physics::fields>& jump) {
  const Coupling<T> first = coupling[0];
  DGWAVE_UNROLL
  for (int wave = 0; wave < Physics::waves; ++wave) {
    coupling[wave].force_by_force -= first.force_by_force;
    coupling[wave].flow_by_flow -= first.flow_by_flow;
  }
  Array<T, Physics::fields> change = Physics::upwind(coupling, n, jump);
  DGWAVE_UNROLL
  for (int i = 0; i < Physics::fields; ++i)
    change[i] += (Physics::is_force(i) ? first.force_by_force : first.flow_by_flow) * jump[i];
  return change;
}

/// q* - q for the term of one axis. Within one material of the layer `split` is 1, and each axis solves its own
/// Riemann problem, with the penalty weighted by its part of the normal. Then each term loses energy by itself;
/// with one shared answer, elastic waves grow on unstructured meshes.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> axial_upwind(int axis, const T& split,
                                                     Array<Coupling<T>, Physics::waves> coupling,
                                                     const Array<T, Physics::dim>& n,
                                                     const Array<T, Physics::fields>& jump) {
  const T whole = 1 - split;
  const T weight = whole + split * n[axis];
  DGWAVE_UNROLL
  for (int wave = 0; wave < Physics::waves; ++wave) {
    coupling[wave].force_by_flow *= weight;
    coupling[wave].flow_by_force *= weight;
  }
  Array<T, Physics::dim> direction = whole * n;
  direction[axis] += split;
  return whole_upwind<Physics>(coupling, direction, jump);
}

/// What a rate of decay adds to -q_t: a conductor's acts on the forces, a damped layer's on all fields.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> decay(const T& rate, Array<T, Physics::fields> q) {
  DGWAVE_UNROLL
  for (int i = 0; i < Physics::fields; ++i) q[i] = !Physics::lossy || Physics::is_force(i) ? rate * q[i] : T{};
  return q;
}

}  // namespace dgwave
