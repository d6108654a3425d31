// Where the points of `output.ground_motion` lie in the mesh.
#pragma once

#include "solver/observe/grid.hpp"

namespace dgwave {

/// A regular map on the top of the mesh. The x of its points varies fastest.
struct GroundMap {
  std::array<std::vector<double>, 2> axes;  // in 2D, the second has one entry
  std::vector<double> heights;              // NaN beside the mesh
  GridPlaces places;
};

GroundMap locate_ground_map(const Space& space);

}  // namespace dgwave
