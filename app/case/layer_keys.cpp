#include "app/case/layer_keys.hpp"

#include "app/case/material_keys.hpp"
#include "app/case/site.hpp"
#include "app/case/spec_builders.hpp"
#include "core/text.hpp"
#include "io/seismic/layer_table.hpp"

namespace dgwave {
namespace {

constexpr int max_layers = 1000;

/// What a key of the mesh gives it, by group or `default`.
std::optional<double> length_for_region(const Json& mesh, const std::string& key,
                                        const std::vector<Group>& groups, const std::string& name) {
  const Json given = mesh.value(key, Json::object());
  if (given.is_number()) return given.get<double>();
  std::optional<double> size, fallback;
  for (const auto& entry : given.items()) {
    const std::vector<int> named = groups_called(entry.key(), groups);
    if (named.empty() && lower_case(entry.key()) != default_group) {
      std::vector<std::string> valid{default_group};
      for (const Group& group : groups) valid.push_back(group.name);
      refuse("mesh." + key + "." + entry.key(), "the layers have no region '{}'. {}", entry.key(),
             suggest(entry.key(), valid));
    }
    if (named.empty()) fallback = entry.value();
    if (named == groups_called(name, groups)) size = entry.value();
  }
  return size ? size : fallback;
}

double size_of_region(const Json& mesh, const std::vector<Group>& groups, const std::string& name) {
  const std::optional<double> size = length_for_region(mesh, "size", groups, name);
  if (!size) refuse("mesh.size", "the region '{}' has no size. Give it one, or add `default`.", name);
  return *size;
}

Json material_of_layer(const FlatLayer& layer, const Json& given, bool is_solid) {
  Json material{{"density", layer.density}, {is_solid ? "vp" : "speed", layer.vp}};
  if (is_solid) material["vs"] = layer.vs;
  if (layer.qp > 0) material[is_solid ? "qp" : "q"] = layer.qp;
  if (layer.qs > 0 && is_solid) material["qs"] = layer.qs;
  if (layer.qp > 0 || material.contains("qs")) material["frequency"] = given.value("frequency", Json(1.0));
  return material;
}

/// The regions that take the place of one. The top layer reaches up to the region's top, and the last one
/// within it down to its bottom.
Json regions_of_table(Json& values, const Json& region, const Json& above, const Json& given,
                      const std::string& key) {
  const Json& layers = values["mesh"]["layers"];
  const std::string name = region["name"];
  const bool is_solid = values["equation"] == "elastic", drapes = given.value("depths", "") == "surface";
  if (!region.value("bottom", Json()).is_number() || values["mesh"]["scale"] != 1)
    refuse(key, "the region of a table of layers needs a number as its `bottom`, and a mesh in metres.");
  const double datum = layers["top"].is_number() ? layers["top"].get<double>() : 0;
  const double top = above.is_number() ? above.get<double>() : HUGE_VAL, bottom = region["bottom"];
  const std::vector<FlatLayer> table = read_layer_table(given["file"].get<std::string>(), key, is_solid);
  Json regions = Json::array();
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double end = i + 1 < table.size() ? std::max(bottom, datum - table[i + 1].depth) : bottom;
    if (end >= top) continue;
    const std::string own = fmt::format("{}_{}", name, i + 1);
    regions.push_back(drapes && end > bottom ? Json{{"name", own}, {"depth", table[i + 1].depth}}
                                             : Json{{"name", own}, {"bottom", end}});
    values["materials"][own] = material_of_layer(table[i], given, is_solid);
    if (end == bottom) break;
  }
  return regions;
}

/// Hands a region's size or order on to those that take its place.
void hand_on(Json& by_region, const std::string& name, const Json& regions) {
  if (!by_region.is_object()) return;
  std::string key = name;
  for (const auto& entry : by_region.items()) {
    if (!by_region.contains(name) && lower_case(entry.key()) == lower_case(name)) key = entry.key();
  }
  if (!by_region.contains(key)) return;
  const Json value = by_region[key];
  by_region.erase(key);
  for (const Json& region : regions) by_region.emplace(region["name"].get<std::string>(), Json(value));
}

}  // namespace

Spec layers_spec() {
  using namespace specs;
  const Spec corner = list(number(), 1, 2), surface = varying(number());
  const Spec region = record({required({"name", text(), "its group"}),
                              {"bottom", surface, "as `top`", "m"},
                              {"depth", surface, "or that of its bottom, below `top`", "m"}});
  return record(
      {required({"min", corner, "the lowest horizontal coordinates; one entry makes a 2D mesh", "m"}),
       required({"max", corner, "the highest", "m"}),
       required({"top", surface, "the elevation, on the last axis; it may vary with the others", "m"}),
       required({"regions", list(region, 1, max_layers), "from the top down"}),
       optional({"water_level", number(),
                 "adds the region `sea`, by default of sea water, wherever `top` lies below it", "m"},
                "none")});
}

std::vector<Key> layer_table_keys() {
  using namespace specs;
  return {{"file", path(),
           "or, for a region of `mesh.layers`, a table of flat layers: `depth` or `thickness`, `vp`, `vs`, "
           "`density`, and perhaps `qp` and `qs`"},
          optional({"depths", choice({"sea_level", "surface"}),
                    "under terrain, what the table's depths count from"},
                   "sea_level")};
}

void expand_layer_tables(Json& values) {
  const Json given = values["materials"];
  const bool has_layers = values["mesh"].contains("layers");
  if (values["equation"] == "maxwell") return;
  std::vector<std::string> tables;
  for (const auto& entry : given.items()) {
    if (entry.value().contains("file")) tables.push_back(entry.key());
    for (const auto& other : entry.value().items()) {
      if (entry.value().contains("file")
              ? other.key() != "file" && other.key() != "depths" && other.key() != "frequency"
              : other.key() == "depths")
        refuse(fmt::format("materials.{}.{}", entry.key(), other.key()),
               "a material is either its values, or a `file` with perhaps `depths` and `frequency`.");
    }
  }
  if (!has_layers && !tables.empty())
    refuse("materials." + tables[0] + ".file",
           "a table of layers needs `mesh.layers`, whose cells then follow its interfaces.");
  if (!has_layers) return;
  Json all = Json::array(), above = values["mesh"]["layers"]["top"];
  const Json listed = values["mesh"]["layers"]["regions"];
  std::vector<std::string> unused = tables;
  for (const Json& region : listed) {
    const std::string name = region["name"];
    std::string group = default_group;
    for (const auto& entry : given.items()) {
      if (lower_case(entry.key()) == lower_case(name)) group = entry.key();
    }
    Json regions = Json::array({region});
    if (std::ranges::count(tables, group) > 0) {
      regions = regions_of_table(values, region, above, given[group], "materials." + group + ".file");
      for (const char* key : {"size", "row_height"}) {
        if (values["mesh"].contains(key)) hand_on(values["mesh"][key], name, regions);
      }
      if (values.contains("order")) hand_on(values["order"], name, regions);
      std::erase(unused, group);
    }
    all.insert(all.end(), regions.begin(), regions.end());
    above = region.value("bottom", Json());
  }
  if (!unused.empty()) refuse("materials." + unused[0], "`mesh.layers` has no region that takes this table.");
  for (const std::string& group : tables) values["materials"].erase(group);
  values["mesh"]["layers"]["regions"] = all;
  if (values["mesh"]["layers"].contains("water_level"))
    values["materials"].emplace(sea_region, material_of_layer({0, 1500, 1025, 0, 0, 0}, Json::object(),
                                                              values["equation"] == "elastic"));
}

Layers layers_from(const Json& values) {
  const Json& mesh = values["mesh"];
  const Json& given = mesh["layers"];
  Layers layers;
  layers.dim = static_cast<int>(given["min"].size()) + 1;
  if (given["max"].size() != given["min"].size())
    refuse("mesh.layers.max", "give {} entries, as `min` has.", layers.dim - 1);
  if (!mesh.contains("size"))
    refuse("mesh.size", "the key is missing. Add it, in m. Or add `accuracy`, which chooses it.");
  const double scale = mesh["scale"];
  for (int axis = 0; axis + 1 < layers.dim; ++axis) {
    layers.min[axis] = scale * given["min"][axis].get<double>();
    layers.max[axis] = scale * given["max"][axis].get<double>();
    if (layers.max[axis] <= layers.min[axis])
      refuse("mesh.layers.max", "it must exceed `min` along {}.", "xyz"[axis]);
  }
  const std::optional<Geography> geography = layers.dim == 3 ? read_geography(values) : std::nullopt;
  if (geography && scale != 1)
    refuse("mesh.scale", "with `geography`, layers are in metres. Remove the key.");
  const GridSite site{geography ? &*geography : nullptr, {layers.min, layers.max}};
  const auto surface = [&](const Json& value, const std::string& key) -> Elevation {
    return [scale, at = quantity_from(value, layers.dim - 1, layers.dim == 3 ? "xy" : "x", key, "m", site)](
               const Point& point) { return scale * at(1 / scale * point); };
  };
  layers.top = surface(given["top"], "mesh.layers.top");
  layers.order = mesh.value("order", layers.order);
  std::vector<Group> groups;
  for (const Json& region : given["regions"]) {
    if (std::ranges::count(groups, region["name"].get<std::string>(), &Group::name) == 0)
      groups.push_back({static_cast<int>(groups.size()) + 1, region["name"]});
  }
  if (given.contains("water_level")) {
    if (!groups_called(sea_region, groups).empty())
      refuse("mesh.layers.regions", "`water_level` adds the region '{}'. Give this one another name.",
             sea_region);
    groups.push_back({static_cast<int>(groups.size()) + 1, sea_region});
    // Traces near a coast err by about a tenth of the share, and the step there shrinks with it.
    layers.sea = {scale * given["water_level"].get<double>(), size_of_region(mesh, groups, sea_region),
                  3 * std::min(0.01, values.value("/accuracy/error"_json_pointer, 1.0))};
  }
  for (const Json& region : given["regions"]) {
    const std::string key = fmt::format("mesh.layers.regions.{}", layers.regions.size());
    if (region.contains("bottom") == region.contains("depth"))
      refuse(key + ".bottom", "give either `bottom` or `depth`.");
    Elevation bottom = region.contains("bottom") ? surface(region["bottom"], key + ".bottom")
                                                 : surface(region["depth"], key + ".depth");
    if (region.contains("depth"))
      bottom = [top = layers.top, depth = std::move(bottom)](const Point& point) {
        return top(point) - depth(point);
      };
    layers.regions.push_back(
        {region["name"], std::move(bottom), size_of_region(mesh, groups, region["name"]),
         length_for_region(mesh, "row_height", groups, region["name"]).value_or(HUGE_VAL)});
  }
  return layers;
}

Json sizes_following_surfaces(Json values, Json sizes, double error,
                              const std::function<bool(const std::string& region)>& is_given) {
  values["mesh"]["size"] = sizes;
  const Layers layers = layers_from(values);
  for (std::size_t i = 0; i < layers.regions.size(); ++i) {
    const Layers::Region& region = layers.regions[i];
    // A cell is about a wavelength wide. On rough terrain, traces err by twice the misfit's share of that.
    const double tolerance = 0.25 * error * region.size;
    if (is_given(region.name)) continue;
    const double size = size_following(
        layers, region.bottom,
        size_following(layers, i == 0 ? layers.top : layers.regions[i - 1].bottom, region.size, tolerance),
        tolerance);
    if (size == region.size) continue;
    if (sizes.is_number()) sizes = {{default_group, sizes}};
    sizes[region.name] = std::min(size, sizes.value(region.name, size));
  }
  return sizes;
}

}  // namespace dgwave
