// Gives a mesh of simplices a core of bricks.
//
// Its boundaries and interfaces are meshed again as a soup. So are the faces of its curved cells, so that
// each new cell lies within one of those or outside all, and can take over its map exactly.
#pragma once

#include <functional>

#include "mesh/import.hpp"

namespace dgwave {

/// It keeps the geometry, the groups, and sizes that are well below `file`'s.
Mesh with_bricks(const Mesh& simplices, const MeshFile& file, const std::function<void(int, double)>& vet);

/// The part of the volume that they would fill.
double share_of_bricks(const Mesh& simplices, const MeshFile& file,
                       const std::function<void(int, double)>& vet);

}  // namespace dgwave
