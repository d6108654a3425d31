// Gives a mesh of simplices a core of bricks.
//
// Its boundaries and interfaces are meshed again as a soup, and the new cells are then bent as the old ones
// were.
#pragma once

#include "mesh/import.hpp"

namespace dgwave {

/// It keeps the geometry, the groups, and sizes that are well below `file`'s. Where no brick fits, periodic
/// sides need more than bricks, or a cell cannot take its bend, it gives the mesh back as it is.
Mesh with_bricks(const Mesh& simplices, const MeshFile& file, const ElementCheck& vet);

/// As in soup/meshing.hpp.
double work_with_bricks(const Mesh& simplices, const MeshFile& file, const ElementCheck& vet);

}  // namespace dgwave
