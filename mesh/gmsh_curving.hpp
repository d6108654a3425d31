#pragma once

namespace dgwave {

/// Raises the straight elements of Gmsh's current model to an order, so that they follow its geometry.
void curve_gmsh_mesh(int dim, int order);

}  // namespace dgwave
