#pragma once

#include <vector>

#include "mesh/mesh.hpp"

namespace dgwave {

/// The points' numbers along a space-filling curve, made by halving across the longest axis. Cuts fall on
/// powers of two, so that a microblock of any such size is compact however the mesh is graded.
std::vector<Index> spatial_order(const std::vector<Point>& points);

}  // namespace dgwave
