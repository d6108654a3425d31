// Across a face, every wave of every equation is a scalar transmission line: a force f (pressure, E,
// minus traction) and a flow u (normal velocity, H, velocity) with f = Z u in the outgoing wave.
// With [x] = x(here) - x(beyond) and the impedance Z' beyond, the exact Riemann state has
//
//     u* - u = ([f] - Z' [u]) / (Z + Z'),      f* - f = -Z (u* - u).
//
// A wall is a face with nothing moving beyond it: Z' = 0 fixes f, Z' = infinity fixes u, Z' = Z absorbs.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

/// The linear map from the jumps ([f], [u]) to the corrections (f* - f, u* - u).
template <class T>
struct Coupling {
  T force_by_force, force_by_flow, flow_by_force, flow_by_flow;

  [[nodiscard]] DGWAVE_INLINE T force(const T& force_jump, const T& flow_jump) const {
    return force_by_force * force_jump + force_by_flow * flow_jump;
  }
  [[nodiscard]] DGWAVE_INLINE T flow(const T& force_jump, const T& flow_jump) const {
    return flow_by_force * force_jump + flow_by_flow * flow_jump;
  }
};

}  // namespace dgwave
