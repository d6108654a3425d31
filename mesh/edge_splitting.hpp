// Divides the cells of a straight mesh. Each piece keeps its cell's number and groups.
#pragma once

#include <set>

#include "mesh/mesh.hpp"

namespace dgwave {

/// Its two vertices, ascending.
using Edge = std::array<Index, 2>;

inline Edge edge_between(Index one, Index other) { return {std::min(one, other), std::max(one, other)}; }

/// Splits the hexahedra at those vertices. A face that is not flat cannot meet triangles, so in 3D only a
/// mesh of bricks keeps the others.
Mesh with_simplices_at(const Mesh& mesh, const std::set<Index>& vertices);

/// Adds a vertex at that part of the way along each edge, which only simplices may have. Every cell takes its
/// edges in this order, so neighbours agree.
Mesh with_split_edges(RawMesh raw, const std::vector<std::pair<Edge, double>>& cuts);

/// Halves the long edges of those simplices, and then the longest of any other that is cut, which keeps
/// their shapes (Rivara, Int. J. Numer. Meth. Eng. 20, 1984). Edges of hexahedra and of faces with a
/// `fixed_label` stay whole.
Mesh bisected(const Mesh& mesh, const std::set<std::size_t>& cells, const std::set<Index>& fixed_labels);

}  // namespace dgwave
