// Grids whose horizontal axes are those of a coordinate system on the Earth.
#pragma once

#include "io/grids/grid_request.hpp"
#include "solver/model/grid.hpp"

namespace dgwave {

/// Whether its coordinates must be converted. Refuses degrees without `geography`.
bool needs_projection(const GridRequest& request, const StoredArray& array);

/// Before its values are read, narrows such an array to what lies under the mesh. Refuses one that does not
/// cover it.
void crop_to_mesh(const GridRequest& request, StoredArray& array);

/// The values of a crop, from a reader of blocks that do not wrap.
std::vector<double> read_wrapped(
    std::vector<StoredIndex> indices,
    const std::function<std::vector<double>(const std::vector<StoredIndex>&)>& read);

/// Lets a grid, whose axes are still those of the array, take the mesh's points.
void project_grid(const GridRequest& request, const StoredArray& array, Grid& grid);

}  // namespace dgwave
