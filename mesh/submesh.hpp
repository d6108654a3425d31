// Some cells of a mesh, with those that they touch, as a mesh of their own.
#pragma once

#include <map>

#include "mesh/mesh.hpp"

namespace dgwave {

/// Cells and vertices keep their order, and the mesh keeps the whole's bounds and groups. A face that is not
/// one of the chosen cells', and has a cell beyond it in the whole, has itself as its neighbour.
struct Submesh {
  Mesh mesh;
  std::vector<Index> cells, vertices;  // their numbers in the whole
};

/// `chosen` ascend, and have all pieces of a mortar or none. `mortars` are the whole's. If none is
/// chosen it has the first cell, since no mesh is empty.
Submesh submesh_of(const Mesh& whole, const std::vector<Index>& chosen,
                   const std::map<Index, std::vector<Index>>& mortars);

}  // namespace dgwave
