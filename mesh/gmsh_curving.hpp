#pragma once

namespace dgwave {

/// Raises the straight elements of Gmsh's current model to an order, so that they follow its geometry.
/// False if that leaves one folded, or nearly so.
bool curve_gmsh_mesh(int dim, int order);

}  // namespace dgwave
