// Divides a mesh among ranks, with METIS.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// For each cell its part: parts of equal cost with few faces between them. A tiny mesh may leave some empty.
/// Without `costs` the cells are alike.
std::vector<int> partition(const Mesh& mesh, int parts, const std::vector<int>& costs = {});

}  // namespace dgwave
