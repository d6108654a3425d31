// A bent wall can squeeze the cell beside it. Bending that cell's inner edges too gives it room again.
#pragma once

#include "mesh/edge_splitting.hpp"

namespace dgwave {

/// `offsets` are by cell and node of the lattice, as in Curvature, and may be empty for a straight cell.
/// The `held` edges lie on round walls. False if some cell stays squeezed.
bool untangle(const Mesh& straight, int order, const std::set<Edge>& held,
              std::vector<std::vector<Point>>& offsets);

}  // namespace dgwave
