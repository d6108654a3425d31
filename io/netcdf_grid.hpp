// One variable of a NetCDF file, read by the CF conventions.
#pragma once

#include "io/grid_file.hpp"

namespace dgwave {

/// One index of a stored array.
struct StoredIndex {
  std::size_t size;
  std::string name{};
  /// 0, 1 or 2 if its name or its attributes say x, y or z.
  std::optional<int> axis{};
  std::vector<double> coordinates{};  // in metres; empty if the file has none
  bool points_down = false;
};

struct StoredArray {
  std::vector<StoredIndex> indices;  // the slowest first
  std::vector<double> values{};      // NaN where there is none
};

/// Refuses an array of the wrong rank or of too many samples. Indices of one sample beyond the rank are
/// dropped.
void fit_indices(const GridRequest& request, std::vector<StoredIndex>& indices);

/// Unpacked, and in the requested unit. Nothing if libnetcdf cannot open the file or find the variable.
std::optional<StoredArray> read_netcdf_array(const GridRequest& request);

/// Those at its top level; none if it is no NetCDF file.
std::vector<std::string> netcdf_variables(const Path& file);

}  // namespace dgwave
