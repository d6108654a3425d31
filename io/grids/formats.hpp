// The readers of gridded models. Each gives values in the requested unit.
#pragma once

#include "io/grids/grid_request.hpp"

namespace dgwave {

/// By the CF conventions, and unpacked. Nothing if libnetcdf cannot open the file or find the variable.
std::optional<StoredArray> read_netcdf_array(const GridRequest& request);

/// Those at its top level; none if it is no NetCDF file.
std::vector<std::string> netcdf_variables(const Path& file);

StoredArray read_geotiff_array(const GridRequest& request);

/// Each trace runs down from the top.
StoredArray read_segy_array(const GridRequest& request);

}  // namespace dgwave
