// A problem cut into one for each of its levels. Pure values.
#pragma once

#include "kernels/subproblems/subproblem.hpp"

namespace dgwave {

/// With nothing moving beyond its borders, and no halo.
Subproblem isolated_level(const Problem& whole, int level);

/// Joined by their level_interface. A rank's part may leave some without elements.
std::vector<Subproblem> split_levels(const Problem& whole);

}  // namespace dgwave
