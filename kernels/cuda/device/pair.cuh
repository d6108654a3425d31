// One value for each of two neighbouring elements, as a thread holds them after a product on tensor cores.
#pragma once

#include "kernels/physics/pml.hpp"

namespace dgwave::cuda {

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real even, odd;

  Pair() = default;
  DGWAVE_INLINE Pair(Real first, Real second) : even(first), odd(second) {}
  /// Implicit, as for the CPU's vectors.
  DGWAVE_INLINE Pair(Real both) : even(both), odd(both) {}

  friend DGWAVE_INLINE Pair operator+(Pair a, Pair b) { return {a.even + b.even, a.odd + b.odd}; }
  friend DGWAVE_INLINE Pair operator-(Pair a, Pair b) { return {a.even - b.even, a.odd - b.odd}; }
  friend DGWAVE_INLINE Pair operator*(Pair a, Pair b) { return {a.even * b.even, a.odd * b.odd}; }
  friend DGWAVE_INLINE Pair operator/(Pair a, Pair b) { return {a.even / b.even, a.odd / b.odd}; }
  friend DGWAVE_INLINE Pair operator-(Pair a) { return {-a.even, -a.odd}; }
  friend DGWAVE_INLINE Pair at_least_zero(Pair a) {
    return {dgwave::at_least_zero(a.even), dgwave::at_least_zero(a.odd)};
  }
  DGWAVE_INLINE void operator+=(Pair other) { *this = *this + other; }
  DGWAVE_INLINE void operator-=(Pair other) { *this = *this - other; }
  DGWAVE_INLINE void operator*=(Pair other) { *this = *this * other; }
};

template <class Real>
DGWAVE_INLINE Pair<Real> read_pair(const Real* unchanging) {
  const auto both = read_unchanging<Real, 2>(reinterpret_cast<const char*>(unchanging));
  return {both[0], both[1]};
}

template <class Real, int Count>
DGWAVE_INLINE Array<Pair<Real>, Count> paired(const Array<Real, Count>& even, const Array<Real, Count>& odd) {
  Array<Pair<Real>, Count> pairs;
  DGWAVE_UNROLL
  for (int i = 0; i < Count; ++i) pairs[i] = {even[i], odd[i]};
  return pairs;
}

template <class Real, int Count>
DGWAVE_INLINE Array<Real, Count> half_of(const Array<Pair<Real>, Count>& pairs, int which) {
  Array<Real, Count> half;
  DGWAVE_UNROLL
  for (int i = 0; i < Count; ++i) half[i] = which == 0 ? pairs[i].even : pairs[i].odd;
  return half;
}

}  // namespace dgwave::cuda
