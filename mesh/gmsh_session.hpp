#pragma once

#include "mesh/screening.hpp"

namespace dgwave {

/// Loads or meshes a file with Gmsh. Call it once, in a process of its own.
RawMesh run_gmsh(const MeshFile& file, const ScreenedFile& screened, const Path& private_directory);

/// Refuses a geometry that would have too many elements, judging from coarser meshes of it. Call it likewise.
void vet_element_count(MeshFile file, const ScreenedFile& screened);

}  // namespace dgwave
