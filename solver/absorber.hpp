// How strongly the perfectly matched layer damps. docs/open.md has the echoes that these choices give.
#pragma once

#include <array>
#include <vector>

#include "core/error.hpp"

namespace dgwave {

struct Discretisation;

/// Scaled rates. Those by side are at the back of its layer, and go with `profile` of the depth.
struct Absorber {
  std::array<double, 6> stretches{};
  std::array<double, 6> decays{};  // of all fields, where a pure layer would let waves grow
  double shift = 0;

  static double profile(double depth);
  /// The most that it adds to the rate at which any mode decays.
  [[nodiscard]] double fastest() const;
};

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
