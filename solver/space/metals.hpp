// The skin effect. A metal's surface impedance is Z = s mu / gamma, which for a good conductor goes as the
// root of s.
#pragma once

#include "solver/losses/comparison.hpp"
#include "solver/space/impedance.hpp"

namespace dgwave {

/// As fit_walls, for walls of `type: metal` and regions that are metals. Adds a comparison for each metal.
std::vector<WallFit> fit_metals(const Space& space, double bound, const std::vector<WallFit>* earlier,
                                std::vector<FitComparison>& comparisons, std::vector<Warning>& warnings);

}  // namespace dgwave
