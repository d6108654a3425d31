#include "app/case/material_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "io/grid_file.hpp"

namespace dgwave {
namespace {

using namespace specs;
using Quantity = std::function<double(const Point&)>;

Spec grid_spec() {
  Spec spec = record(
      {required({"file", path(), "an HDF5 file"}),
       required({"dataset", text(), "its array of samples, in SI units"}),
       required({"origin", vector(), "where the first sample lies", "m"}),
       required({"spacing", vector(), "from one sample to the next along x, y, z; it may be negative", "m"}),
       defaulting({"indices", choice({"xyz", "zyx"}), "the axis of each index, the slowest first"}, "xyz"),
       defaulting({"interpolation", choice({"linear", "cubic"}),
                   "`cubic` suits smooth models, and overshoots at jumps"},
                  "linear")});
  spec.name = "GRID";
  return spec;
}

Quantity gridded(const Json& given, int dim, const std::string& key) {
  const auto grid = std::make_shared<Grid>();
  grid->dim = dim;
  grid->stencil = given["interpolation"] == "cubic" ? 4 : 2;
  grid->origin = point_from(given["origin"], dim, key + ".origin");
  std::copy_n(point_from(given["spacing"], dim, key + ".spacing").begin(), dim, grid->spacing.begin());
  if (std::count(grid->spacing.begin(), grid->spacing.end(), 0) > 0)
    refuse(key + ".spacing", "no entry may be zero.");
  read_grid(given["file"].get<std::string>(), given["dataset"], given["indices"] == "zyx", key, *grid);
  return [grid, key](const Point& point) {
    if (!grid->covers(point)) {
      refuse(
          key,
          "the mesh reaches {}, but the grid spans only {} to {}. Check `origin`, `spacing` and `indices`.",
          format_point(point, grid->dim), format_point(grid->bounds().min, grid->dim),
          format_point(grid->bounds().max, grid->dim));
    }
    return grid->at(point);
  };
}

Quantity quantity_from(const Json& given, int dim, const std::string& key) {
  if (given.is_number()) return [value = given.get<double>()](const Point& /*point*/) { return value; };
  if (given.is_object()) return gridded(given, dim, key);
  return [formula = Expression(given, "xyz", key)](const Point& point) { return formula(point, 0); };
}

}  // namespace

Spec material_spec(std::vector<Key> keys) {
  for (Key& key : keys) key.spec.keys = {{"", grid_spec()}};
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
  for (const Key& each : keys.material)
    quantities.push_back(quantity_from(entry[each.name], dim, key + "." + each.name));
  const auto varying = [quantities, specs = keys.material, make = keys.make_medium, key,
                        dim](const Point& point) {
    try {
      MaterialValues values{};
      for (std::size_t i = 0; i < quantities.size(); ++i) values[i] = quantities[i](point);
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
  return {group, keys.make_medium({1, 1, 0}, key), varying, entry.dump(),
          entry.value("conductivity", Json(0)) != 0};
}

}  // namespace dgwave
