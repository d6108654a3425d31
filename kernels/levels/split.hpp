// A problem cut into one for each of its levels. Pure values.
#pragma once

#include "kernels/excerpt.hpp"

namespace dgwave {

/// With nothing moving beyond its borders, and no halo.
Excerpt isolated_level(const Problem& whole, int level);

/// Joined by their seams. A rank's part may leave some without elements.
std::vector<Excerpt> split_levels(const Problem& whole);

}  // namespace dgwave
