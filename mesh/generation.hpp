// The mesh of a file: as it is, or as Gmsh or dgwave make it from a geometry or a surface model.
#pragma once

#include "mesh/import.hpp"

namespace dgwave {

Mesh mesh_of_file(const MeshFile& file, const ElementCheck& vet);

/// Of a mixed mesh, as in soup/meshing.hpp. Infinite for a geometry that is curved, flat,
/// or fixes its own elements.
double work_with_bricks(const MeshFile& file, const ElementCheck& vet);

}  // namespace dgwave
