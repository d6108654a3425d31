// A gridded model in HDF5.
#pragma once

#include "core/files.hpp"
#include "solver/grid.hpp"

namespace dgwave {

/// Gives `grid`, whose dimension is set, its samples. `reversed` says that the dataset's indices run z, y, x.
/// Refuses under `key`.
void read_grid(const Path& file, const std::string& dataset, bool reversed, const std::string& key,
               Grid& grid);

}  // namespace dgwave
