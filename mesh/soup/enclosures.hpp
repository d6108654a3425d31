// Divides the cells of a cut mesh into the spaces that the soup encloses.
//
// Cells are joined through their faces, the widest passage first. A passage narrower than the gap does not
// join two spaces that are both wider, so what leaks through a crack still counts as closed.
#pragma once

#include <optional>

#include "mesh/editing/simplex_mesh.hpp"
#include "mesh/facets.hpp"

namespace dgwave {

struct Enclosures {
  std::vector<Index> of_cell;  // the number of one cell in its space
  Index outside;
  /// Where the largest space that is open to the outside joins it.
  std::optional<Point> opening;
};

/// A passage's width is twice its distance from the `obstacles`. None passes through one of the `facets`,
/// even where rounding has left a hole among the walls.
Enclosures enclosures_of(const SimplexMesh& mesh, const FacetTree& facets, const FacetTree& obstacles,
                         double gap);

}  // namespace dgwave
