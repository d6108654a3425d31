// Moves values between short rows in memory, one for each lane, and vectors that hold one column each.
#pragma once

#include <utility>

#include "kernels/cpu/simd.hpp"
#include "kernels/physics/array.hpp"

namespace dgwave::cpu {

/// Rows of Width values, which is a power of two. They are joined into vectors whole, and then each square
/// of Width rows is transposed.
template <class Real, int Bytes, int Width>
class Rows {
  using Vector = typename Simd<Real, Bytes>::Vector;
  static constexpr int lanes = Simd<Real, Bytes>::lanes;
  template <int Count>
  using Part = typename Simd<Real, Count * sizeof(Real)>::Vector;

 public:
  using Square = Array<Vector, Width>;

  /// The row of a lane starts at its offset.
  static DGWAVE_INLINE Square load(const Real* from, const int* offsets) {
    Square rows;
    DGWAVE_UNROLL
    for (int i = 0; i < Width; ++i) rows[i] = joined<lanes>(from, offsets + i);
    return rows;
  }

  static DGWAVE_INLINE void store(Real* to, const int* offsets, const Square& rows) {
    DGWAVE_UNROLL
    for (int i = 0; i < Width; ++i) part<lanes>(to, offsets + i, rows[i]);
  }

  /// From rows to columns, or back.
  template <int Bit = 1>
  static DGWAVE_INLINE Square transposed(Square square) {
    if constexpr (Bit < Width) {
      DGWAVE_UNROLL
      for (int i = 0; i < Width; ++i) {
        if ((i & Bit) == 0) trade<Bit>(square[i], square[i + Bit], std::make_integer_sequence<int, lanes>());
      }
      return transposed<2 * Bit>(square);
    }
    return square;
  }

 private:
  template <int Bit, int... Lane>
  static DGWAVE_INLINE void trade(Vector& low, Vector& high, std::integer_sequence<int, Lane...> /*lanes*/) {
    const Vector first =
        __builtin_shufflevector(low, high, ((Lane & Bit) != 0 ? lanes + Lane - Bit : Lane)...);
    high = __builtin_shufflevector(low, high, ((Lane & Bit) != 0 ? lanes + Lane : Lane + Bit)...);
    low = first;
  }

  template <int First, class Half, int... Lane>
  static DGWAVE_INLINE auto pick(const Half& low, const Half& high,
                                 std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(low, high, (First + Lane)...);
  }

  template <int Count>
  static DGWAVE_INLINE Part<Count> joined(const Real* from, const int* offsets) {
    Part<Count> values{};
    if constexpr (Count == Width) {
      __builtin_memcpy(&values, from + *offsets, sizeof values);
    } else if constexpr (Width == 1 && Count <= 4) {
      DGWAVE_UNROLL
      for (int lane = 0; lane < Count; ++lane) values[lane] = from[offsets[lane]];
    } else {
      values = pick<0>(joined<Count / 2>(from, offsets), joined<Count / 2>(from, offsets + Count / 2),
                       std::make_integer_sequence<int, Count>());
    }
    return values;
  }

  template <int Count>
  static DGWAVE_INLINE void part(Real* to, const int* offsets, const Part<Count>& values) {
    if constexpr (Count == Width) {
      __builtin_memcpy(to + *offsets, &values, sizeof values);
    } else if constexpr (Width == 1 && Count <= 4) {
      DGWAVE_UNROLL
      for (int lane = 0; lane < Count; ++lane) to[offsets[lane]] = values[lane];
    } else {
      constexpr std::make_integer_sequence<int, Count / 2> half;
      part<Count / 2>(to, offsets, pick<0>(values, values, half));
      part<Count / 2>(to, offsets + Count / 2, pick<Count / 2>(values, values, half));
    }
  }
};

}  // namespace dgwave::cpu
