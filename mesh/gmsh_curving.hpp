#pragma once

#include <vector>

#include "mesh/import.hpp"

namespace dgwave {

/// An element whose volume at one of its nodes is under a twentieth of that at another. In the model's units.
struct SqueezedElement {
  Bounds bounds;
  bool is_folded;
};

/// Raises the straight elements of Gmsh's current model to an order, so that they follow its geometry.
std::vector<SqueezedElement> curve_gmsh_mesh(int dim, int order);

}  // namespace dgwave
