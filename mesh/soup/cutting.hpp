// Splits the simplices of a grid until every facet of a soup is made of their faces, and finds those faces.
#pragma once

#include "mesh/soup/background.hpp"
#include "mesh/soup/outlines.hpp"

namespace dgwave {

/// In metres.
struct CutTolerances {
  double gap;       // a narrower one is closed
  double rounding;  // a vertex so near a plane lies on it
};

/// Adds the walls, whose tag is the nearest facet in their plane. `vet` hears the number of cells as it
/// grows.
void cut_by_soup(SimplexMesh& mesh, const BackgroundGrid& grid, const FlatSoup& soup, const FacetTree& tree,
                 const Outlines& outlines, const CutTolerances& tolerances,
                 const std::function<void(double)>& vet);

}  // namespace dgwave
