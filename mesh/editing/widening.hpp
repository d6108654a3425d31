// A panel thinner than the tolerance loses its rim, and with that some area. Widening it gives that back.
#pragma once

#include "mesh/editing/simplex_mesh.hpp"

namespace dgwave {

/// Moves the knife edges of each label outwards, by at most `limit`, until it has those `areas` again.
void widen_thin_walls(SimplexMesh& mesh, const std::vector<double>& areas, double limit);

}  // namespace dgwave
