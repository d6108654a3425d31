// What a case says of a gridded model, and what the readers of its formats give.
#pragma once

#include <functional>

#include "core/error.hpp"
#include "core/files.hpp"
#include "io/geography.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// What a grid with coordinates on the Earth needs to know of the mesh.
struct GridSite {
  const Geography* geography = nullptr;
  Bounds bounds{};
  /// The height of the ground over a point, if that is known.
  std::function<double(const Point&)> ground{};
  double ground_spacing = HUGE_VAL;   // of samples that follow it
  const NamedGrids* given = nullptr;  // to take in the place of the files
};

struct GridRequest {
  std::string key;  // that refusals cite
  Path file;
  std::string dataset;  // may be empty
  int dim;
  std::string unit;  // that the values are wanted in
  GridSite site{};
  std::optional<Point> origin{}, spacing{};
  bool reversed = false;  // the dataset's indices run z, y, x
  bool wants_heights = false;
  double smoothing = 0;                     // in metres
  std::string stored_unit{};                // else what the file says
  std::optional<bool> hangs_from_ground{};  // of depths beside a longitude and a latitude

  [[noreturn]] void refuse_file(const std::string& fault) const {
    refuse(key + ".file", "{} {}.", file.string(), fault);
  }
};

/// One index of a stored array.
struct StoredIndex {
  std::size_t size;
  std::string name{};
  /// 0, 1 or 2 if its name or its attributes say x, y or z.
  std::optional<int> axis{};
  std::vector<double> coordinates{};  // in metres, or in the array's CRS; empty if the file has none
  bool points_down = false;
  bool from_sea_level = false;  // as its attributes say
  std::size_t first = 0;        // of the file's samples, once it is cropped
  std::size_t period = 0;       // of a longitude that goes round the Earth; the crop may then wrap
};

struct StoredArray {
  std::vector<StoredIndex> indices;  // the slowest first
  std::vector<double> values{};      // NaN where there is none
  std::string crs{};                 // of x and y, if the file names one
  bool is_in_degrees = false;
  bool has_unit = false;
};

/// Refuses an array of the wrong rank. Indices of one sample beyond the rank are dropped.
void fit_indices(const GridRequest& request, std::vector<StoredIndex>& indices);

/// Of the samples to read. Refuses too many.
std::size_t count_samples(const GridRequest& request, const std::vector<StoredIndex>& indices);

/// The factor from the request's stored unit, or else from the file's, to the wanted one.
double unit_factor(const GridRequest& request, const std::string& name, const std::string& in_file);

}  // namespace dgwave
