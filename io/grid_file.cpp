#include "io/grid_file.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/hdf5.hpp"

namespace dgwave {
namespace {

constexpr double max_grid_samples = 2e9;

hdf5::Object open_dataset(const Path& file, const std::string& dataset, const std::string& key) {
  require_file(file, key + ".file");
  std::optional<hdf5::Object> opened;
  try {
    opened = hdf5::Object::open_file(file);
    hdf5::Object found = opened->open(dataset);
    std::ignore = found.extent();  // a group has none
    return found;
  } catch (const std::runtime_error&) {
    if (!opened)
      refuse(key + ".file",
             "{} is not an HDF5 file, or is damaged. NetCDF-4 files are HDF5; older NetCDF is not.",
             file.string());
    refuse(key + ".dataset", "{} has no dataset '{}'. {}", file.string(), dataset,
           suggest(dataset, opened->members()));
  }
}

}  // namespace

void read_grid(const Path& file, const std::string& dataset, bool reversed, const std::string& key,
               Grid& grid) {
  const hdf5::Object samples = open_dataset(file, dataset, key);
  const hdf5::Extent extent = samples.extent();
  if (std::ssize(extent) != grid.dim) {
    refuse(key + ".dataset",
           "'{}' has {} indices, and the mesh is {}D. Give it one for each axis; an axis along which "
           "nothing varies may have one sample.",
           dataset, extent.size(), grid.dim);
  }
  double count = 1;
  for (int index = grid.dim - 1; index >= 0; --index) {
    const int axis = reversed ? grid.dim - 1 - index : index;
    grid.counts[axis] = extent[index];
    grid.strides[axis] = static_cast<std::size_t>(count);
    count *= static_cast<double>(extent[index]);
    if (count < 1 || count > max_grid_samples)
      refuse(key + ".dataset", "'{}' must have from 1 to {:.0e} samples. Crop or thin it.", dataset,
             max_grid_samples);
  }
  try {
    grid.values = samples.read();
  } catch (const std::runtime_error& error) {
    refuse(key + ".dataset", "'{}' cannot be read as numbers ({}).", dataset, error.what());
  }
}

}  // namespace dgwave
