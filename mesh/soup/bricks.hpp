// Turns the cells of the background grid that no cut has touched back into bricks.
#pragma once

#include "mesh/soup/background.hpp"

namespace dgwave {

/// Moves them from `mesh` to `raw`, with their labelled faces. What the simplices share with them is then
/// fixed. Gives which cells of the grid they are.
std::vector<bool> take_out_bricks(SimplexMesh& mesh, const BackgroundGrid& grid, RawMesh& raw);

}  // namespace dgwave
