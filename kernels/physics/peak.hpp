#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

/// Takes a step's magnitude into (peak, last magnitude, the one before). A step can be a sixth of a period,
/// so a crest between steps is found on the parabola through three.
template <class T>
DGWAVE_INLINE Array<T, 3> follow_peak(const Array<T, 3>& held, T now) {
  const T last = held[1], before = held[2], bend = before - 2 * last + now;
  const bool crest = before > 0 && last >= before && last >= now && bend < 0;
  const T top = crest ? last - (now - before) * ((now - before) / (8 * bend)) : now;
  return {top > held[0] ? top : held[0], now, last};
}

/// The cubic through the four samples around a place, which must lie a sample or more from either end.
template <class T>
DGWAVE_INLINE T sample_at(const T* samples, T place) {
  const int before = static_cast<int>(place);
  const T a = place - static_cast<T>(before), b = a - 1;
  const T* near = samples + before;
  return (a * b * ((a + 1) * near[2] - (a - 2) * near[-1]) +
          3 * (a + 1) * (a - 2) * (b * near[0] - a * near[1])) /
         6;
}

}  // namespace dgwave
