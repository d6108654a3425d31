// The passive sum with the fewest poles that is near enough to a function.
#pragma once

#include "fitting/passive_sum.hpp"

namespace dgwave::fitting {

/// The real part of each weight times a fit's error counts, in tolerances.
struct Demand {
  double omega;
  Complex value;
  std::array<Complex, 2> weights;
};

/// By ascending frequency. Functions that share their poles have the same frequencies.
using Demands = std::vector<Demand>;

struct Limits {
  double reach = 0;  // of a section
  /// The most that the sum's rates of damping and turning may be. Its constant rises to see to that.
  double coupling = HUGE_VAL;
  double least_constant = 0;
  double least_damping = 1e-6;  // of a pair: its decay over its turn
  bool has_constant = true;
  bool conducts = false;  // whether it may have the terms that are infinite at rest
};

struct Poles {
  std::vector<Section> sections;  // with no strengths
  /// [demand][weight]: the further weights with which least squares give about the least largest error.
  Vector emphasis;
};

PassiveSum fit_strengths(const Demands& demands, const Poles& poles, const Limits& limits);

struct FoundPoles {
  Poles poles;
  double largest_error, typical_error;  // in tolerances
};

/// The fewest that meet all demands; or else, up to `most`, the fewest that do about as well as any number.
FoundPoles fewest_poles(const std::vector<Demands>& functions, const Limits& limits, int most);

}  // namespace dgwave::fitting
