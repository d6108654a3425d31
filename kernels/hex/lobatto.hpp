// The derivative along a line of Gauss-Lobatto nodes on [0, 1], with its weights as constants in the code.
#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave {

template <class Real, int Count>
struct LobattoLine {
  static constexpr int half = Count / 2, rows = (Count + 1) / 2;

  Array<Real, Count> points{}, weights{};
  Real lift = Count * (Count - 1);  // one over the weight at an end
  /// The matrix is odd about its centre, so it acts apart on the sums and the differences of mirrored values.
  /// That halves the products.
  Matrix<Real, rows> on_sums{}, on_differences{};

  constexpr LobattoLine() {
    constexpr int order = Count - 1;
    Array<double, Count> x{}, values{};
    for (int i = 0; i < Count; ++i) {
      // Near Chebyshev's points, then Newton's steps to the roots of x P_n - P_(n - 1).
      const double even = (2.0 * i - order) / order;
      x[i] = even * (1.5 - 0.5 * even * even);
      for (int step = 0; step < 12; ++step) {
        double below = 1;
        values[i] = x[i];
        for (int k = 2; k <= order; ++k) {
          const double next = ((2 * k - 1) * x[i] * values[i] - (k - 1) * below) / k;
          below = values[i];
          values[i] = next;
        }
        x[i] -= (x[i] * values[i] - below) / (Count * values[i]);
      }
      points[i] = static_cast<Real>((x[i] + 1) / 2);
      weights[i] = static_cast<Real>(1 / (order * Count * values[i] * values[i]));
    }
    const auto entry = [&](int i, int j) {
      return i != j ? 2 * values[i] / (values[j] * (x[i] - x[j])) : i == 0 ? -0.5 * order * Count : 0;
    };
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < rows; ++j) {
        on_sums[i][j] = static_cast<Real>((entry(i, j) + (j < half ? entry(i, order - j) : 0)) / 2);
        on_differences[i][j] = static_cast<Real>((entry(i, j) - entry(i, order - j)) / 2);
      }
    }
  }
};

/// In place. The sums are taken less the first, so that a constant gives exactly zero.
template <class Real, int Count, class T>
DGWAVE_INLINE void differentiate_line(T* line) {
  constexpr LobattoLine<Real, Count> rule;
  constexpr int half = rule.half, rows = rule.rows;
  Array<T, rows> sums, differences;
  DGWAVE_UNROLL
  for (int j = 0; j < rows; ++j) {
    sums[j] = line[j] + line[Count - 1 - j] - (j > 0 ? sums[0] : T{});
    differences[j] = line[j] - line[Count - 1 - j];
  }
  DGWAVE_UNROLL
  for (int i = 0; i < rows; ++i) {
    T odd = rule.on_differences[i][0] * differences[0];
    DGWAVE_UNROLL
    for (int j = 1; j < half; ++j) odd += rule.on_differences[i][j] * differences[j];
    line[i] = line[Count - 1 - i] = odd;
    if (i == half || rows == 1) continue;
    T even = rule.on_sums[i][1 % rows] * sums[1 % rows];
    DGWAVE_UNROLL
    for (int j = 2; j < rows; ++j) even += rule.on_sums[i][j] * sums[j];
    line[i] += even;
    line[Count - 1 - i] -= even;
  }
}

}  // namespace dgwave
