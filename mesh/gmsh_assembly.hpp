// An assembly's solids touch without sharing their faces, and lie a little apart or overlap where they were
// drawn in turn.
#pragma once

#include "mesh/import.hpp"

namespace dgwave {

/// Of Gmsh's current model. Gives, for each piece that is only a thin overlap, the solid that should take it.
std::map<int, int> fuse_solids(const MeshFile& file);

/// Puts the cells of those pieces in the regions of their solids.
void join_overlaps(const std::map<int, int>& overlaps, RawMesh& mesh);

}  // namespace dgwave
