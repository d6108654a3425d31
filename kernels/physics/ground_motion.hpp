// Peak velocity and acceleration at a point, from its velocity at every step.
#pragma once

#include "kernels/physics/peak.hpp"

namespace dgwave {

/// What a point holds: the peaks of |v|, its horizontal part, |a| and its horizontal part, each as
/// follow_peak has it; then the velocities of the last six steps, [step][axis].
constexpr int ground_peaks = 4, ground_values = 3 * ground_peaks + 6 * 3;

/// `velocity` has its horizontal components first. A step can be a sixth of a period, so the acceleration is
/// the central difference over seven steps.
template <class T, class Root>
DGWAVE_INLINE void follow_ground_motion(T* held, const Array<T, 3>& velocity, T steps_a_time, Root root) {
  T* past = held + 3 * ground_peaks;
  T squares[ground_peaks] = {};
  for (int axis = 0; axis < 3; ++axis) {
    T* v = past + axis;
    const T a = steps_a_time * (45 * (v[12] - v[6]) - 9 * (v[15] - v[3]) + velocity[axis] - v[0]) / 60;
    for (int step = 0; step < 5; ++step) v[3L * step] = v[3L * step + 3];
    v[15] = velocity[axis];
    for (int map = 0; map < (axis < 2 ? 2 : 1); ++map) {
      squares[map] += velocity[axis] * velocity[axis];
      squares[2 + map] += a * a;
    }
  }
  for (int map = 0; map < ground_peaks; ++map, held += 3) {
    const Array<T, 3> next = follow_peak<T>({held[0], held[1], held[2]}, root(squares[map]));
    for (int i = 0; i < 3; ++i) held[i] = next[i];
  }
}

}  // namespace dgwave
