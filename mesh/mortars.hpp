// A mortar is a face of a hexahedron that several smaller faces share, or one simplex's face in 2D.
//
// Each of those pieces has the whole face as its neighbour. The whole face has its first piece.
#pragma once

#include <map>

#include "mesh/mesh.hpp"

namespace dgwave {

/// Joins the faces that have no neighbour yet wherever pieces cover a whole face. Gives the pieces of each.
/// Refuses a face that is not flat and that two triangles share.
std::map<Index, std::vector<Index>> join_mortars(Mesh& mesh);

/// The pieces of each whole face, ascending. All are links.
std::map<Index, std::vector<Index>> mortars_of(const Mesh& mesh);

/// Of each cell, the lowest among those that it is tied to by being pieces of one face. Empty if none is.
std::vector<Index> sibling_groups(const Mesh& mesh);

/// Whether all of a face lies in one plane, but for rounding.
bool is_flat(const Mesh& mesh, Index face);

}  // namespace dgwave
