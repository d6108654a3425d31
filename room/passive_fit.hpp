// A passive rational function near given reflection coefficients.
#pragma once

#include "room/rational.hpp"

namespace dgwave::room {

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

}  // namespace dgwave::room
