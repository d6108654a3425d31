// How the corners of quadrilaterals and hexahedra are numbered, and how the two sides of a face then differ.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// Renumbers a cell's corners so that it is right-handed, and its coordinates follow x, y and z as nearly as
/// they can. A brick's then are x, y and z, and in a structured mesh no face is turned.
void align_hexahedron(Mesh& mesh, std::size_t cell);

/// Of a face that two hexahedra share whole, as in cell_shape.hpp. `face` is a link.
unsigned turn_of(const Mesh& mesh, Index face);

/// The simplest map that a hexahedron has, but for a file's rounding.
HexMap map_of(const Mesh& mesh, std::size_t cell);

/// Of any cell: whether it is curved, or a hexahedron that is no brick.
inline bool is_uneven(const Mesh& mesh, std::size_t cell) {
  return mesh.is_curved(cell) || (mesh.shape(cell) == CellShape::hex && map_of(mesh, cell) != HexMap::brick);
}

/// Whether a hexahedron is one of its faces, flat across an axis, and moved straight along it.
bool is_extruded_along(const Mesh& mesh, std::size_t cell, int axis);

}  // namespace dgwave
