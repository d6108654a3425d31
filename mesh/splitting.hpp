// Splits prisms, pyramids, hexahedra and quadrilaterals into simplices, without new vertices.
//
// Each quadrilateral is cut along the diagonal from its lowest vertex, so the cells on its two sides agree
// (Dompierre and others, 8th International Meshing Roundtable, 1999).
#pragma once

#include <set>

#include "mesh/mesh.hpp"

namespace dgwave {

/// Corners are in Gmsh's order.
class Splitter {
 public:
  void split_cell(const Corners& cell, std::vector<Corners>& pieces);
  /// After all cells. A face that none of them had stays whole.
  void split_face(const Corners& face, std::vector<Corners>& pieces) const;

 private:
  std::set<Corners> quadrilaterals_;  // ascending
};

}  // namespace dgwave
