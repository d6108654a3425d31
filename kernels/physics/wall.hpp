// A wall with memory reflects the wave w that meets it through a filter, which is a sum of sections:
//
//     x_t = a x + b w,      reflected = c . x.
//
// The wave has a component for each force, and all pass through the same filter.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

template <class T>
struct WallSection {
  Matrix<T, 2> a;
  Array<T, 2> b, c;

  [[nodiscard]] DGWAVE_INLINE Array<T, 2> rate(const Array<T, 2>& x, const T& w) const {
    return Array<T, 2>{dot(a[0], x), dot(a[1], x)} + w * b;
  }
};

constexpr int section_values = 8;

template <class T>
DGWAVE_INLINE WallSection<T> section_from(const Array<T, section_values>& row) {
  return {{slice<0, 2>(row), slice<2, 2>(row)}, slice<4, 2>(row), slice<6, 2>(row)};
}

/// Force + Z x flow. The forces must be the first fields.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::forces> outgoing_wave(const T& impedance, const Array<T, Physics::dim>& n,
                                                      const Array<T, Physics::fields>& q) {
  return slice<0, Physics::forces>(q + impedance * Physics::flux(n, q));
}

/// The state of a wave that comes back, whose force - Z x flow is `wave`.
template <class Physics, class T>
DGWAVE_INLINE Array<T, Physics::fields> incoming_state(const T& impedance, const Array<T, Physics::dim>& n,
                                                       const Array<T, Physics::forces>& wave) {
  const auto force = concatenate(((T{} + 1) / 2) * wave, Array<T, Physics::fields - Physics::forces>{});
  return force - (1 / impedance) * Physics::flux(n, force);
}

/// A face of such a wall.
struct alignas(8) WallFace {
  unsigned link;           // to the face itself
  unsigned first_section;  // of its filter
  unsigned sections;
  unsigned first_memory;           // the sum of `sections` over the faces before it
  unsigned first_wave, wave_step;  // its first node's weights, and 1 if each node has its own
};

}  // namespace dgwave
