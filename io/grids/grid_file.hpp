// A gridded model in NetCDF, HDF5, GeoTIFF or SEG-Y.
#pragma once

#include "io/grids/grid_request.hpp"
#include "solver/model/grid.hpp"

namespace dgwave {

/// Refuses a case that contradicts the file's own axes.
Grid read_grid(const GridRequest& request);

}  // namespace dgwave
