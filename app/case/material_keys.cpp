#include "app/case/material_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"
#include "io/grids/grid_file.hpp"

namespace dgwave {
namespace {

using namespace specs;

Spec grid_spec() {
  Spec spec =
      record({required({"file", path(), "NetCDF, HDF5, GeoTIFF (.tif) or SEG-Y (.sgy)"}),
              optional({"dataset", text(), "NetCDF and HDF5: its array of samples"}, "the only one"),
              optional({"units", text(), "of the samples, such as km/s"}, "the file's, or SI"),
              optional({"smoothing", positive(),
                        "the standard deviation of a Gaussian that the samples are averaged with", "m"},
                       "none"),
              optional({"depths", choice({"surface", "sea_level"}),
                        "what the depths of a model in longitude and latitude count from"},
                       "the surface, unless the file says sea level or has negative depths"),
              optional({"origin", list(number(), 1, 3), "where the first sample lies", "m"},
                       "the file's coordinates"),
              optional({"spacing", list(number(), 1, 3),
                        "from one sample to the next along x, y, z; it may be negative", "m"},
                       "the file's coordinates"),
              defaulting({"indices", choice({"xyz", "zyx"}),
                          "the axis of each index, the slowest first, unless the file names them"},
                         "xyz"),
              defaulting({"interpolation", choice({"linear", "cubic", "nearest"}),
                          "`cubic` suits smooth models, and overshoots at jumps; `nearest` makes voxels"},
                         "linear")});
  spec.name = "GRID";
  return spec;
}

std::shared_ptr<const Grid> grid_from(const Json& given, int dim, const std::string& key,
                                      const std::string& unit, const GridSite& site) {
  if (site.given != nullptr) return site.given->at(key);
  GridRequest request{key, given["file"].get<std::string>(), given.value("dataset", ""), dim, unit, site};
  request.wants_heights = key.ends_with(".top") || key.ends_with(".bottom");
  request.smoothing = given.value("smoothing", 0.0);
  request.stored_unit = given.value("units", "");
  if (given.contains("depths")) request.hangs_from_ground = given["depths"] == "surface";
  request.reversed = given["indices"] == "zyx";
  if (given.contains("origin")) request.origin = point_from(given["origin"], dim, key + ".origin");
  if (given.contains("spacing")) request.spacing = point_from(given["spacing"], dim, key + ".spacing");
  if (request.spacing && std::count(request.spacing->begin(), request.spacing->begin() + dim, 0) > 0)
    refuse(key + ".spacing", "no entry may be zero.");
  const auto grid = std::make_shared<Grid>(read_grid(request));
  grid->stencil = given["interpolation"] == "cubic" ? 4 : given["interpolation"] == "nearest" ? 1 : 2;
  return grid;
}

Quantity gridded(const std::shared_ptr<const Grid>& grid, const std::string& key) {
  return [grid, key](const Point& point) {
    if (grid->to_own && !grid->covers(point))
      refuse(key, "the mesh reaches {}, below the model's last depth of {:.9g} m.",
             format_point(point, grid->dim), -grid->bounds().min[2]);
    if (!grid->covers(point)) {
      refuse(
          key,
          "the mesh reaches {}, but the grid spans only {} to {}. Check `origin`, `spacing` and `indices`.",
          format_point(point, grid->dim), format_point(grid->bounds().min, grid->dim),
          format_point(grid->bounds().max, grid->dim));
    }
    const double value = grid->at(point);
    if (std::isnan(value))
      refuse(key, "the grid has a gap near {}: a sample there is missing or not a number. Fill it.",
             format_point(point, grid->dim));
    return value;
  };
}

/// One of a material's numbers.
struct Value {
  std::string key;
  double min, max;
  Quantity quantity;
};

struct Values {
  GridSite site;
  std::vector<Value> all{};
  bool vary = false;
  std::shared_ptr<const Grid> shear{};
  Bounds covered = Bounds::everywhere();
  NamedGrids grids{};

  /// Adds all the numbers of a validated value, which has that dotted name within the entry.
  void add(const Json& given, const Spec& spec, const std::string& name, const std::string& unit,
           MaterialEntry& entry) {
    const auto below = [&](const std::string& part) { return name.empty() ? part : name + "." + part; };
    if (spec.kind == Spec::Kind::list) {
      for (const auto& item : given.items())
        add(item.value(), spec.keys[0].spec, below(item.key()), unit, entry);
    } else if (spec.kind == Spec::Kind::record) {
      for (const Key& key : spec.keys) {
        if (given.contains(key.name)) add(given[key.name], key.spec, below(key.name), key.unit, entry);
      }
    } else if (given.is_object() && !given.contains("file")) {
      add(given, spec.keys.back().spec, name, unit, entry);
    } else if (spec.kind == Spec::Kind::number) {
      const std::string key = entry.key + "." + name;
      const auto grid = given.is_object() ? grid_from(given, entry.dim, key, unit, site) : nullptr;
      if (name == "vs") shear = grid;
      if (grid) grids[key] = grid;
      for (int axis = 0; grid && !grid->to_own && axis < entry.dim; ++axis) {
        if (grid->axes[axis].size() == 1) continue;
        covered.min[axis] = std::max(covered.min[axis], grid->bounds().min[axis]);
        covered.max[axis] = std::min(covered.max[axis], grid->bounds().max[axis]);
      }
      vary = vary || !given.is_number();
      all.push_back({key, spec.min, spec.max,
                     grid ? gridded(grid, key) : quantity_from(given, entry.dim, "xyz", key, unit, site)});
      entry.places[name] = all.size();
    }
  }

  [[nodiscard]] std::vector<double> at(const Point& point) const {
    // A blend of water and rock would be a soft solid that is not there.
    const Point taken =
        shear && shear->covers(point) ? shear->sample_beside_zeros(point).value_or(point) : point;
    std::vector<double> values(1 + all.size());
    for (std::size_t i = 0; i < all.size(); ++i) values[1 + i] = all[i].quantity(taken);
    for (const double* value = values.data(); const auto& [key, min, max, quantity] : all) {
      if (*++value >= min && *value <= max) continue;
      refuse(key, "it must be {}, not {:g}.",
             max < largest     ? fmt::format("from {:g} to {:g}", min, max)
             : min == smallest ? "positive and finite"
             : min == 0        ? "zero or more, and finite"
             : min > -largest  ? fmt::format("at least {:g}, and finite", min)
                               : "finite",
             *value);
    }
    return values;
  }
};

Spec with_varying_numbers(Spec spec) {
  for (Key& key : spec.keys) key.spec = with_varying_numbers(key.spec);
  return spec.kind == Spec::Kind::number ? varying(spec) : spec;
}

}  // namespace

Spec varying(Spec number) {
  number.keys.insert(number.keys.begin(), {"", grid_spec()});
  return number;
}

Quantity quantity_from(const Json& given, int dim, const char* variables, const std::string& key,
                       const std::string& unit, const GridSite& site) {
  if (given.is_number()) return [value = given.get<double>()](const Point& /*point*/) { return value; };
  if (given.is_object()) return gridded(grid_from(given, dim, key, unit, site), key);
  return [formula = Expression(given, variables, key)](const Point& point) { return formula(point, 0); };
}

Spec material_spec(std::vector<Key> keys) { return with_varying_numbers(record(std::move(keys))); }

Material read_material(const std::string& group, const Json& given, const MediumKeys& keys,
                       const Shape& shape, const GridSite& site) {
  MaterialEntry entry{given, "materials." + group, shape.equation, shape.dim};
  Values values{site};
  values.add(given, record(keys.keys), "", "", entry);
  const MediumMaker make = keys.read(entry);
  if (!values.vary) {
    Medium medium = make(values.at({}));
    if (!medium.loss.acts()) medium.loss = {};
    return {group, medium};
  }
  const auto medium_at = [values, make, dim = shape.dim](const Point& point) {
    try {
      Medium medium = make(values.at(point));
      // The tail of a smooth step from rock to water is no solid.
      if (medium.speeds.back() < 1e-4 * medium.speeds.front()) medium.speeds.back() = 0;
      return medium;
    } catch (const InputError& error) {
      refuse(error.key(), "at {}, {}", format_point(point, dim), error.what());
    }
  };
  Medium unused{1, std::vector<double>(shape.waves)};
  unused.speeds[0] = 1;
  const auto first = values.grids.empty() ? nullptr : values.grids.begin()->second;
  const bool alike =
      std::ranges::all_of(values.grids, [&](const auto& each) { return each.second->axes == first->axes; });
  return {group,
          unused,
          medium_at,
          given.dump(),
          given.value("conductivity", Json(0)) != 0,
          values.covered,
          alike ? first : nullptr,
          values.grids};
}

Key loss_fit_key() {
  return {"loss_fit",
          record({optional({"from", positive(), "the band's low end", "Hz"},
                           "that of the sources or initial fields"),
                  optional({"to", positive(), "its high end", "Hz"}, "likewise"),
                  optional({"attenuation", number(1e-4, 0.3), "the relative error allowed in it"}, "0.01"),
                  optional({"speed", number(1e-6, 0.3), "the same for the phase speed"}, "0.0001")}),
          "how media's losses and metals are fitted; looser limits take fewer poles"};
}

LossFit read_loss_fit(const Json& given) {
  LossFit fit;
  if (given.contains("from")) fit.from = given["from"].get<double>();
  if (given.contains("to")) fit.to = given["to"].get<double>();
  if (fit.from && fit.to && (*fit.to < 1.05 * *fit.from || *fit.to > 1e4 * *fit.from))
    refuse("loss_fit.to", "it must be from 1.05 to 10,000 times `from`.");
  fit.attenuation = given.value("attenuation", fit.attenuation);
  fit.speed = given.value("speed", fit.speed);
  return fit;
}

}  // namespace dgwave
