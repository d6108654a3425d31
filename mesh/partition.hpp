// Divides a mesh among ranks, with METIS.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// For each cell its part: equal parts with few faces between them. A tiny mesh may leave some empty.
std::vector<int> partition(const Mesh& mesh, int parts);

}  // namespace dgwave
