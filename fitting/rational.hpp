// A wall's reflection coefficient at normal incidence, R = (Z - rho c) / (Z + rho c), as a rational function
// of s = i omega. The wall is passive, at every angle, where |R| <= 1.
#pragma once

#include <array>

#include "fitting/algebra.hpp"

namespace dgwave::fitting {

/// x_t = a x + b w, which adds c . x to the reflection of w. It holds two poles: real ones, or a conjugate
/// pair.
struct PolePair {
  std::array<double, 4> a;  // by rows
  std::array<double, 2> b, c;

  /// x / w.
  [[nodiscard]] std::array<Complex, 2> states(Complex s) const;
  /// The size of the faster pole.
  [[nodiscard]] double speed() const {
    const double mean = (a[0] + a[3]) / 2;
    const Complex root = std::sqrt(Complex(mean * mean - a[0] * a[3] + a[1] * a[2]));
    return std::max(std::abs(mean + root), std::abs(mean - root));
  }
  /// a, b and c.
  void append_to(Vector& numbers) const {
    numbers.insert(numbers.end(), {a[0], a[1], a[2], a[3], b[0], b[1], c[0], c[1]});
  }
};

struct Rational {
  double constant = 0;
  std::vector<PolePair> pairs{};

  [[nodiscard]] Complex at(Complex s) const;
  /// The same function of `factor` x s: what happened at a frequency now happens at `factor` times it.
  [[nodiscard]] Rational quickened(double factor) const;
  [[nodiscard]] Rational scaled(double factor) const;
  /// The `a` of all pairs as one matrix, plus `gain` x b c^T.
  [[nodiscard]] Rows fed_back(double gain) const;
};

/// An omega in each stretch of the imaginary axis where |R| > level, near its peak; none proves that there is
/// no such stretch. `level` must exceed |constant|, and the poles be stable.
std::vector<double> where_above(const Rational& reflection, double level);

}  // namespace dgwave::fitting
