// Tells what each edge of a soup's facets is: inside a surface, a crease, the side of a gap, or a border.
#pragma once

#include "mesh/soup/planes.hpp"

namespace dgwave {

struct Outlines {
  /// [facet][corner]: how far the edge opposite must be drawn out to close the gap beyond it; or zero.
  std::vector<std::array<double, 3>> reaches;
  /// Edges that share their vertices with no other facet.
  std::vector<Facet> open;
  /// Edges at which a surface ends, or changes its material within one plane. A label is the number of the
  /// plane across it.
  std::vector<Facet> borders;
  std::vector<Index> border_facets;
};

/// Adds the borders' planes to the soup, each with the area of a strip of that `size`. `tree` is of its
/// facets.
Outlines outlines_of(FlatSoup& soup, const FacetTree& tree, double gap, double snap, double size);

/// The corners of the edge opposite that one, and the unit vector in the facet's plane that leaves through
/// it.
std::pair<Facet, Point> side_of(const FlatSoup& soup, Index facet, int corner);

}  // namespace dgwave
