// Polynomials that carry the bend of a simplex's edge into its faces, and that of a face into its volume.
#pragma once

#include "mesh/topology.hpp"

namespace dgwave {

/// A bit for each vertex of the edge, face or cell that a node lies inside.
unsigned support_of(const CellPoint& place);

/// [node][node]: for each node, the polynomial that is one there and zero at the other nodes of its support
/// and of all smaller ones. It is the support's bubble times a polynomial of its coordinates' differences.
std::vector<std::vector<double>> blending_functions(const std::vector<CellPoint>& places, int order);

}  // namespace dgwave
