// The fits of walls and media beside their targets, as `check` shows them.
#pragma once

#include "app/json.hpp"
#include "solver/space/assembly.hpp"

namespace dgwave {

Json impedance_walls(const Space& space, const std::vector<WallFit>& fits);
void print_impedance_wall(const Json& wall);

Json media_fits(const std::vector<FitComparison>& comparisons);
void print_media_fit(const FitComparison& found);

}  // namespace dgwave
