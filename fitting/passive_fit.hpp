// A passive rational function near given reflection coefficients.
#pragma once

#include "fitting/passive_sum.hpp"
#include "fitting/rational.hpp"

namespace dgwave::fitting {

struct Sample {
  double omega;  // of order one
  Complex value;
  double tolerance;
};

/// The fit stays this far below |R| = 1, so that rounding to single precision leaves it passive.
constexpr double passive_margin = 2e-5;

/// With the fewest poles that meet every tolerance, or else that do about as well as any number. No pole is
/// larger than `fastest`.
Rational passive_fit(const std::vector<Sample>& samples, double fastest);

/// The reflection of a wall whose impedance over its medium's is s times `sum`, which has no constant. Its
/// poles must be of order one.
Rational reflection_of(const PassiveSum& sum);

}  // namespace dgwave::fitting
