// Peak velocity and acceleration at a point, from its velocity at every step.
#pragma once

#include "kernels/physics/peak.hpp"

namespace dgwave {

/// What a point holds: the peaks of |v|, its horizontal part, |a| and its horizontal part, each as
/// follow_peak has it; then the velocities of the last six steps, [axis][step].
constexpr int ground_peaks = 4, ground_values = 3 * ground_peaks + 6 * 3;

/// `velocity` has its horizontal components first. A step can be a sixth of a period, so the peaks are sought
/// twice a step, on central differences over the last seven. They therefore lag by three steps.
template <class T, class Root>
DGWAVE_INLINE void follow_ground_motion(T* held, const Array<T, 3>& velocity, T steps_a_time, Root root) {
  T squares[2][ground_peaks] = {};
  for (int axis = 0; axis < 3; ++axis) {
    T* past = held + (3 * ground_peaks + 6 * axis);
    const T v[7] = {past[0], past[1], past[2], past[3], past[4], past[5], velocity[axis]};
    for (int step = 0; step < 6; ++step) past[step] = v[step + 1];
    const T values[2] = {(150 * (v[2] + v[3]) - 25 * (v[1] + v[4]) + 3 * (v[0] + v[5])) / 256, v[3]};
    const T slopes[2] = {
        steps_a_time * (2250 * (v[3] - v[2]) - 125 * (v[4] - v[1]) + 9 * (v[5] - v[0])) / 1920,
        steps_a_time * (45 * (v[4] - v[2]) - 9 * (v[5] - v[1]) + v[6] - v[0]) / 60};
    for (int half = 0; half < 2; ++half) {
      for (int map = 0; map < (axis < 2 ? 2 : 1); ++map) {
        squares[half][map] += values[half] * values[half];
        squares[half][2 + map] += slopes[half] * slopes[half];
      }
    }
  }
  for (int map = 0; map < ground_peaks; ++map, held += 3) {
    const Array<T, 3> next = follow_peak<T>(
        follow_peak<T>({held[0], held[1], held[2]}, root(squares[0][map])), root(squares[1][map]));
    for (int i = 0; i < 3; ++i) held[i] = next[i];
  }
}

}  // namespace dgwave
