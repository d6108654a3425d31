#include "io/grids/grid_file.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "io/grids/formats.hpp"
#include "io/grids/projection.hpp"
#include "io/hdf5.hpp"

namespace dgwave {
namespace {

/// For the HDF5 files that are no valid NetCDF.
StoredArray read_hdf5_array(const GridRequest& request) {
  std::vector<std::string> names = netcdf_variables(request.file);
  std::optional<hdf5::Object> samples;
  StoredArray array;
  try {
    const hdf5::Object file = hdf5::Object::open_file(request.file);
    names = file.members();
    samples = file.open(request.dataset);
    for (const std::size_t size : samples->extent()) array.indices.push_back({size});  // a group has none
  } catch (const std::runtime_error&) {
    if (names.empty())
      refuse(request.key + ".file",
             "{} is not an HDF5 file or a NetCDF one, or is damaged. The name of a GeoTIFF must end in .tif, "
             "and that of SEG-Y in .sgy.",
             request.file.string());
    if (request.dataset.empty())
      refuse(request.key + ".dataset", "the key is missing. Add it: one of {}.", join(names));
    refuse(request.key + ".dataset", "{} has no dataset '{}'. {}", request.file.string(), request.dataset,
           suggest(request.dataset, names));
  }
  fit_indices(request, array.indices);
  count_samples(request, array.indices);
  try {
    array.values = samples.value().read();
  } catch (const std::runtime_error& error) {
    refuse(request.key + ".dataset", "'{}' cannot be read as numbers ({}).", request.dataset, error.what());
  }
  const double factor = unit_factor(request, request.dataset, "");
  for (double& value : array.values) value *= factor;
  return array;
}

bool has_extension(const Path& file, std::initializer_list<const char*> extensions) {
  return std::ranges::count(extensions, lower_case(file.extension().string())) > 0;
}

/// Seismologists' models are as often in km/s and g/cm³ as in SI units.
void require_plain_unit(const GridRequest& request, const StoredArray& array) {
  const double most = std::accumulate(array.values.begin(), array.values.end(), 0.0,
                                      [](double a, double b) { return std::fmax(a, b); });
  if (array.has_unit || !request.stored_unit.empty() || most == 0 || most > 20 ||
      (request.unit != "m/s" && request.unit != "kg/m³"))
    return;
  refuse(request.key + ".units", "{} names no unit, and its values reach only {:.3g}. Add the key: {} or {}.",
         request.file.string(), most, request.unit == "m/s" ? "km/s" : "g/cm3", request.unit);
}

StoredArray read_array(const GridRequest& request) {
  if (has_extension(request.file, {".tif", ".tiff", ".gtiff", ".geotiff"}))
    return read_geotiff_array(request);
  const bool is_segy = has_extension(request.file, {".sgy", ".segy", ".seg"});
  std::optional<StoredArray> array = is_segy ? read_segy_array(request) : read_netcdf_array(request);
  if (!array) return read_hdf5_array(request);
  if (is_segy || array->is_in_degrees) require_plain_unit(request, *array);
  return std::move(*array);
}

/// For each of the mesh's axes, its index. In 2D a file's x and z, or y and z, are the mesh's x and y.
std::vector<int> indices_by_axis(const GridRequest& request, const std::vector<StoredIndex>& indices) {
  std::vector<int> order = sequence<int>(request.dim);
  if (request.reversed) std::ranges::reverse(order);
  const auto named =
      std::ranges::count_if(indices, [](const StoredIndex& index) { return index.axis.has_value(); });
  if (named < request.dim - 1) return order;
  // The one index without a name is the axis that is left.
  int left = 0;
  while (std::ranges::count(indices, left, &StoredIndex::axis) > 0) ++left;
  std::vector<int> own = order;
  std::ranges::stable_sort(own, {}, [&](int index) { return indices[index].axis.value_or(left); });
  if (request.reversed && own != order)
    refuse(request.key + ".indices", "{} names its indices, and the slowest is '{}'. Remove this key.",
           request.file.string(), indices[0].name);
  return own;
}

std::vector<double> coordinates_along(const GridRequest& request, int axis, const StoredIndex& index) {
  const std::vector<double>& own = index.coordinates;
  if (own.empty() && (!request.origin || !request.spacing)) {
    refuse(request.key + (request.origin ? ".spacing" : ".origin"),
           "the key is missing, and {} has no coordinates for the {} axis. Add it.", request.file.string(),
           "xyz"[axis]);
  }
  if (own.empty()) {
    std::vector<double> even(index.size);
    for (std::size_t i = 0; i < even.size(); ++i)
      even[i] = (*request.origin)[axis] + static_cast<double>(i) * (*request.spacing)[axis];
    return even;
  }
  if (std::ranges::adjacent_find(
          own, [&](double a, double b) { return !((b - a) * (own[1] - own[0]) > 0); }) != own.end())
    refuse(request.key + ".file", "the axis '{}' of {} neither rises nor falls throughout. Sort it.",
           index.name, request.file.string());
  // A depth is minus the mesh's last axis, unless the case says that this points down too.
  for (const double sign : {index.points_down ? -1 : 1, 1}) {
    const double first = request.origin ? (*request.origin)[axis] : sign * own[0];
    std::vector<double> found(own.size());
    bool agrees = true;
    for (std::size_t i = 0; i < own.size(); ++i) {
      found[i] = sign * own[i];
      const double said =
          first + (request.spacing ? static_cast<double>(i) * (*request.spacing)[axis] : found[i] - found[0]);
      agrees =
          agrees && std::abs(said - found[i]) <= 1e-3 * std::abs(own[1] - own[0]) + 2e-7 * std::abs(own[i]);
    }
    if (agrees) return found;
  }
  refuse(request.key + (request.origin ? ".origin" : ".spacing"),
         "{} has its own axis '{}', with samples at {:g}, {:g} ... {:g} m, which `origin` and `spacing` "
         "contradict. Remove them.",
         request.file.string(), index.name, own[0], own[1], own.back());
}

}  // namespace

Grid read_grid(const GridRequest& request) {
  require_file(request.file, request.key + ".file");
  StoredArray array = read_array(request);
  Grid grid;
  grid.dim = request.dim;
  const std::vector<int> order = indices_by_axis(request, array.indices);
  for (int axis = 0; axis < grid.dim; ++axis) {
    const StoredIndex& index = array.indices[order[axis]];
    if (index.size > 1) grid.axes[axis] = coordinates_along(request, axis, index);
    grid.strides[axis] = 1;
    for (int faster = order[axis] + 1; faster < grid.dim; ++faster)
      grid.strides[axis] *= array.indices[faster].size;
  }
  grid.values = std::move(array.values);
  if (needs_projection(request, array)) project_grid(request, array, grid);
  if (request.smoothing > 0) grid.smooth(request.smoothing);
  return grid;
}

}  // namespace dgwave
