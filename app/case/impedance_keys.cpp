#include "app/case/impedance_keys.hpp"

#include "app/case/spec_builders.hpp"
#include "core/text.hpp"
#include "io/surface_file.hpp"

namespace dgwave {
namespace {

using namespace specs;

room::Surface surface_called(const std::string& name, const std::vector<NamedSurface>& table,
                             const std::string& key) {
  std::vector<std::string> names;
  const room::Surface* found = nullptr;
  for (const NamedSurface& row : table) {
    names.push_back(row.name);
    if (plain_name(row.name) != plain_name(name)) continue;
    if (found != nullptr && *found != row.surface)
      refuse(key, "the table lists '{}' twice. Keep one.", row.name);
    found = &row.surface;
  }
  if (found == nullptr) refuse(key, "the table has no material '{}'. {}", name, suggest(name, names));
  return *found;
}

room::Surface read_surface(const Json& entry, const std::string& key, const std::string& group) {
  if (entry.size() != (entry.contains("material") && entry.contains("file") ? 3 : 2))
    refuse(key,
           "an impedance wall takes just one of `value`, `absorption`, `porous` and `file`; `material` goes "
           "with `file`.");
  if (entry.contains("value")) return entry["value"].get<double>();
  if (entry.contains("file")) {
    const std::vector<NamedSurface> table =
        read_surface_file(entry["file"].get<std::string>(), key + ".file");
    if (entry.contains("material")) return surface_called(entry["material"], table, key + ".material");
    return table.size() == 1 ? table.front().surface : surface_called(group, table, key + ".file");
  }
  if (entry.contains("porous")) {
    const Json& layer = entry["porous"];
    return room::Porous{layer["flow_resistivity"], layer["thickness"], layer["air_gap"]};
  }
  room::Absorption table;
  if (entry["absorption"].is_number()) {
    add_band(table, "20", entry["absorption"], key + ".absorption");  // a wall keeps its last band's value
    return table;
  }
  for (const auto& band : entry["absorption"].items())
    add_band(table, band.key(), band.value(), key + ".absorption." + band.key());
  if (table.empty()) refuse(key + ".absorption", "give at least one band, such as `500: 0.3`.");
  return table;
}

}  // namespace

WallType impedance_wall() {
  const Spec porous = record({required({"flow_resistivity", positive(), "of the material", "Pa s/m²"}),
                              required({"thickness", positive(), "of the layer", "m"}),
                              defaulting({"air_gap", number(0), "between it and the rigid wall", "m"}, 0.0)});
  Spec bands = map({"FREQUENCY", number(0), "the band's coefficient; the key is its centre, in Hz"});
  bands.takes_one_value = true;
  return {
      "impedance",
      "reacts locally; give one of its first four keys",
      Exterior::matched,
      "",
      {{"value", number(0), "a real impedance", "Pa s/m"},
       {"absorption", bands, "random-incidence absorption, by octaves or thirds; or one number for all"},
       {"porous", porous, "a layer after Miki, on a rigid wall"},
       {"file", path(),
        "a table of frequency, real and imag (Pa s/m), of frequency and absorption, or of many materials"},
       optional({"material", text(), "the one to take from that table"}, "the one with the group's name")},
      [](const Json& entry, const std::string& key, Wall& wall) {
        wall.surface = read_surface(entry, key, wall.group);
      }};
}

std::vector<Wall> walls_from_table(const Json& boundaries, const std::string& group) {
  const Json& entry = boundaries[group];
  if (lower_case(group) != default_group || entry["type"] != "impedance" || !entry.contains("file") ||
      entry.size() != 2)
    return {};
  const std::string key = "boundaries." + group + ".file";
  const std::vector<NamedSurface> table = read_surface_file(entry["file"].get<std::string>(), key);
  std::map<std::string, Wall> walls;
  for (const NamedSurface& row : table) {
    const auto [found, added] = walls.try_emplace(plain_name(row.name), Wall{.group = row.name,
                                                                             .type = "impedance",
                                                                             .exterior = Exterior::matched,
                                                                             .surface = row.surface,
                                                                             .is_optional = true});
    if (!added && found->second.surface != row.surface)
      refuse(key, "the table lists '{}' twice. Keep one.", row.name);
  }
  std::vector<Wall> all;
  for (auto& named : walls) {
    if (table.size() > 1) all.push_back(std::move(named.second));
  }
  return all;
}

Key absorption_factors_key() {
  return optional({"absorption_factors",
                   map({"FREQUENCY", number(0.01, 100), "the band's factor; the key is its centre, in Hz"}),
                   "scales every wall that is given by its absorption; `dgwave.calibrate` finds them"},
                  "1");
}

void scale_absorption(const Json& given, std::vector<Wall>& walls) {
  room::Absorption factors;
  for (const auto& band : given.items()) {
    const std::string key = "absorption_factors." + band.key();
    add_band(factors, band.key(), 0, key);
    factors[band_centre(band.key())] = band.value();
  }
  bool scales = factors.empty();
  for (Wall& wall : walls) {
    auto* table = wall.surface && !factors.empty() ? std::get_if<room::Absorption>(&*wall.surface) : nullptr;
    if (table != nullptr) *table = room::scaled(*table, factors);
    scales = scales || table != nullptr;
  }
  if (!scales) refuse("absorption_factors", "no wall is given by its absorption, so they would do nothing.");
}

}  // namespace dgwave
