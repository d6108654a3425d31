// Simplifying takes area from a material: a thin panel loses its rim, and a low step its riser. Widening the
// material gives that back.
#pragma once

#include "mesh/editing/simplex_mesh.hpp"

namespace dgwave {

/// Moves the knife edges and borders of each label outwards, by at most `limit`, until it has those `areas`
/// again.
void restore_areas(SimplexMesh& mesh, const std::vector<double>& areas, double limit);

}  // namespace dgwave
