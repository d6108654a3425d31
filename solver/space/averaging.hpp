// The media that stand for a jump at the points of a cell's rule.
//
// Each point of a simplex takes the mean of lamination.hpp's numbers around it, along a line across the jump.
// A hexahedron's line of nodes takes the numbers that have the same moments, up to its order, which halves
// the error. Where they would overshoot too far, they are blended with the means.
#pragma once

#include "solver/element/cell_rule.hpp"
#include "solver/scene/scene.hpp"

namespace dgwave {

/// From the model's materials or a copy of them.
std::vector<Medium> averaged_media(const Scene& scene, const std::vector<Material>& materials,
                                   std::size_t cell, const CellSampler& points, int order);

}  // namespace dgwave
