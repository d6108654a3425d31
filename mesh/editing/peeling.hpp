#pragma once

#include "mesh/editing/simplex_mesh.hpp"

namespace dgwave {

/// Takes away the cells below that inradius which lie flat against a boundary or a sheet, where no collapse
/// reaches. Gives whether there were any.
bool peel_flat_cells(SimplexMesh& mesh, double inradius);

}  // namespace dgwave
