// A gridded model in NetCDF or HDF5.
#pragma once

#include "core/files.hpp"
#include "solver/model/grid.hpp"

namespace dgwave {

/// What a case says of a grid.
struct GridRequest {
  std::string key;  // that refusals cite
  Path file;
  std::string dataset;
  int dim;
  std::string unit;  // that the values are wanted in
  std::optional<Point> origin{}, spacing{};
  bool reversed = false;  // the dataset's indices run z, y, x
};

/// Refuses a case that contradicts the file's own axes.
Grid read_grid(const GridRequest& request);

}  // namespace dgwave
