#include "app/case/material_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "io/grid_file.hpp"

namespace dgwave {
namespace {

using namespace specs;

Spec grid_spec() {
  Spec spec = record(
      {required({"file", path(), "a NetCDF or HDF5 file"}),
       required({"dataset", text(), "its array of samples, in SI units unless its `units` say otherwise"}),
       {"origin", list(number(), 1, 3), "where the first sample lies", "m", false, nullptr,
        "the file's coordinates"},
       {"spacing", list(number(), 1, 3), "from one sample to the next along x, y, z; it may be negative", "m",
        false, nullptr, "the file's coordinates"},
       defaulting({"indices", choice({"xyz", "zyx"}),
                   "the axis of each index, the slowest first, unless the file names them"},
                  "xyz"),
       defaulting({"interpolation", choice({"linear", "cubic"}),
                   "`cubic` suits smooth models, and overshoots at jumps"},
                  "linear")});
  spec.name = "GRID";
  return spec;
}

std::shared_ptr<const Grid> grid_from(const Json& given, int dim, const std::string& key,
                                      const std::string& unit) {
  GridRequest request{key, given["file"].get<std::string>(), given["dataset"], dim, unit};
  request.reversed = given["indices"] == "zyx";
  if (given.contains("origin")) request.origin = point_from(given["origin"], dim, key + ".origin");
  if (given.contains("spacing")) request.spacing = point_from(given["spacing"], dim, key + ".spacing");
  if (request.spacing && std::count(request.spacing->begin(), request.spacing->begin() + dim, 0) > 0)
    refuse(key + ".spacing", "no entry may be zero.");
  const auto grid = std::make_shared<Grid>(read_grid(request));
  grid->stencil = given["interpolation"] == "cubic" ? 4 : 2;
  return grid;
}

Quantity gridded(const std::shared_ptr<const Grid>& grid, const std::string& key) {
  return [grid, key](const Point& point) {
    if (!grid->covers(point)) {
      refuse(
          key,
          "the mesh reaches {}, but the grid spans only {} to {}. Check `origin`, `spacing` and `indices`.",
          format_point(point, grid->dim), format_point(grid->bounds().min, grid->dim),
          format_point(grid->bounds().max, grid->dim));
    }
    const double value = grid->at(point);
    if (std::isnan(value))
      refuse(key, "the grid has a gap: a sample there is missing or not a number. Fill it.");
    return value;
  };
}

}  // namespace

Spec varying(Spec number) {
  number.keys = {{"", grid_spec()}};
  return number;
}

Quantity quantity_from(const Json& given, int dim, const char* variables, const std::string& key,
                       const std::string& unit) {
  if (given.is_number()) return [value = given.get<double>()](const Point& /*point*/) { return value; };
  if (given.is_object()) return gridded(grid_from(given, dim, key, unit), key);
  return [formula = Expression(given, variables, key)](const Point& point) { return formula(point, 0); };
}

Spec material_spec(std::vector<Key> keys) {
  for (Key& key : keys) key.spec = varying(key.spec);
  return record(std::move(keys));
}

Material read_material(const std::string& group, const Json& entry, const EquationKeys& keys, int dim) {
  const std::string key = "materials." + group;
  if (std::all_of(entry.begin(), entry.end(), [](const Json& value) { return value.is_number(); })) {
    MaterialValues values{};
    for (std::size_t i = 0; i < keys.material.size(); ++i) values[i] = entry[keys.material[i].name];
    return {group, keys.make_medium(values, key)};
  }
  std::vector<Quantity> quantities;
  quantities.reserve(keys.material.size());
  std::shared_ptr<const Grid> shear;
  for (const Key& each : keys.material) {
    const std::string own = key + "." + each.name;
    const auto grid =
        entry[each.name].is_object() ? grid_from(entry[each.name], dim, own, each.unit) : nullptr;
    if (each.name == "vs") shear = grid;
    quantities.push_back(grid ? gridded(grid, own)
                              : quantity_from(entry[each.name], dim, "xyz", own, each.unit));
  }
  const auto medium_at = [quantities, shear, specs = keys.material, make = keys.make_medium, key,
                          dim](const Point& point) {
    // A blend of water and rock would be a soft solid that is not there.
    const Point taken =
        shear && shear->covers(point) ? shear->sample_beside_zeros(point).value_or(point) : point;
    try {
      MaterialValues values{};
      for (std::size_t i = 0; i < quantities.size(); ++i) values[i] = quantities[i](taken);
      for (std::size_t i = 0; i < quantities.size(); ++i) {
        if (values[i] >= specs[i].spec.min && values[i] <= largest) continue;
        refuse(key + "." + specs[i].name, "it must be {} and finite, not {:g}.",
               specs[i].spec.min > 0 ? "positive" : "zero or more,", values[i]);
      }
      return make(values, key);
    } catch (const InputError& error) {
      refuse(error.key(), "at {}, {}", format_point(point, dim), error.what());
    }
  };
  return {group, keys.make_medium({1, 1, 0}, key), medium_at, entry.dump(),
          entry.value("conductivity", Json(0)) != 0};
}

}  // namespace dgwave
