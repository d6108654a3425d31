// Divides a mesh among ranks, with METIS.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// For each cell its part: parts of equal cost with few faces between them. A tiny mesh may leave some empty.
/// `costs` is [cell][kind], and each kind is balanced; without them the cells are alike.
std::vector<int> partition(const Mesh& mesh, int parts, const std::vector<int>& costs = {}, int kinds = 1);

}  // namespace dgwave
