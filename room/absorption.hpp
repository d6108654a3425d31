// From a data sheet's absorption coefficients, which have no phase, to a wall that has them.
#pragma once

#include <map>

#include "fitting/algebra.hpp"

namespace dgwave::room {

using namespace fitting;

/// Of a diffuse field's energy, by band centre in Hz.
using Absorption = std::map<double, double>;

/// No locally reacting wall absorbs more of a diffuse field.
constexpr double most_absorption = 0.951;

/// Both are interpolated between their bands, and hold their values beyond them.
Absorption scaled(const Absorption& table, const Absorption& factors);

/// Paris' formula: the part of a diffuse field's energy that a wall with the admittance rho c / Z absorbs.
double diffuse_absorption(Complex admittance);

/// Damped springs with masses, side by side, whose admittances add up. Such a wall is passive.
struct Resonators {
  /// Its admittance is gain / (1 + i f / upper + lower / (i f)).
  struct Branch {
    double gain, lower, upper;
  };

  double conductance = 0;
  std::vector<Branch> branches{};

  [[nodiscard]] Complex admittance(double frequency) const;
};

/// With the table's values at its band centres, as far as they can be had, and smooth between and beyond
/// them.
Resonators resonators_for(const Absorption& table);

}  // namespace dgwave::room
