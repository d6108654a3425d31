// Repairs the few worst tetrahedra of a generated mesh, which would otherwise set its time step by chance.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// With no tolerance, boundaries and interfaces keep their faces. Curved cells always stay as they are.
Mesh repaired(const Mesh& mesh, double tolerance);

/// Whether it is a boundary, lies between regions or is in a group.
bool is_wall_or_interface(const Mesh& mesh, Index face);

}  // namespace dgwave
