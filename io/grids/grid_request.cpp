#include "io/grids/grid_request.hpp"

#include "core/error.hpp"
#include "core/units.hpp"

namespace dgwave {

void fit_indices(const GridRequest& request, std::vector<StoredIndex>& indices) {
  const std::size_t stored = indices.size();
  for (const bool named_too : {false, true}) {
    for (std::size_t i = 0; i < indices.size() && std::ssize(indices) > request.dim;) {
      const bool spare = indices[i].size == 1 && !indices[i].name.empty() && (named_too || !indices[i].axis);
      spare ? void(indices.erase(indices.begin() + static_cast<std::ptrdiff_t>(i))) : void(++i);
    }
  }
  if (std::ssize(indices) != request.dim) {
    refuse(request.key + ".dataset",
           "'{}' has {} indices, and the mesh is {}D. Give it one for each axis; an axis along which nothing "
           "varies may have one sample.",
           request.dataset.empty() ? request.file.string() : request.dataset, stored, request.dim);
  }
}

std::size_t count_samples(const GridRequest& request, const std::vector<StoredIndex>& indices) {
  constexpr double most = 2e9;
  double count = 1;
  for (const StoredIndex& index : indices) count *= static_cast<double>(index.size);
  if (count < 1 || count > most)
    refuse(request.key + ".dataset", "'{}' must have from 1 to {:.0e} samples. Crop or thin it.",
           request.dataset.empty() ? request.file.string() : request.dataset, most);
  return static_cast<std::size_t>(count);
}

double unit_factor(const GridRequest& request, const std::string& name, const std::string& in_file) {
  const std::string& units = request.stored_unit.empty() ? in_file : request.stored_unit;
  const std::optional<Unit> given = parse_unit(units), wanted = parse_unit(request.unit);
  if (!units.empty() && !(given && given->measures_as(wanted.value()))) {
    refuse(request.key + (request.stored_unit.empty() ? ".dataset" : ".units"),
           "'{}' in {} is in '{}', which cannot be converted to {}. Give the right `units`.", name,
           request.file.string(), units.substr(0, 60), request.unit.empty() ? "a pure number" : request.unit);
  }
  return given.value().factor;
}

}  // namespace dgwave
