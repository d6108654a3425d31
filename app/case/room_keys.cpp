#include "app/case/room_keys.hpp"

#include "app/case/mesh_keys.hpp"
#include "app/case/model_reader.hpp"
#include "app/case/spec_builders.hpp"
#include "core/text.hpp"
#include "io/surface_file.hpp"
#include "solver/element/error_model.hpp"

namespace dgwave {
namespace {

using namespace specs;

constexpr double default_cap = 10;
constexpr double max_response_samples = 4e6;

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

void require_what_no_room_chooses(const Json& values) {
  if (values["time"].contains("decay"))
    refuse("time.decay",
           "the decay is that of the responses of `output.room`. Add that, or give `time.end` alone.");
  if (!values["time"].contains("end"))
    refuse("time.end", "the key is missing. Add it: the time at which the run ends, in s.");
  for (std::size_t i = 0; values.contains("sources") && i < values["sources"].size(); ++i) {
    if (!values["sources"][i].contains("signal"))
      refuse(fmt::format("sources.{}.signal", i), "the key is missing. Add it: the time history s(t).");
  }
}

void require_workable_room(const Json& values) {
  const Json& output = values["output"];
  const double top = output["room"]["max_frequency"];
  const double rate = output["room"]["rate"];
  const double end = values["time"]["end"];
  for (const char* key : {"sources", "receivers"}) {
    if (!values.contains(key) || values[key].empty())
      refuse("output.room", "a response goes from a source to a receiver, and the case has no `{}`.", key);
  }
  if (values.contains("initial") && !values["initial"].empty())
    refuse("initial", "`output.room` needs a room that starts at rest. Remove one of the two.");
  if (rate < 3 * top)
    refuse("output.room.rate", "it must be at least 3 times `max_frequency`: {:g} Hz.", std::ceil(3 * top));
  if (output.contains("receivers") && output["receivers"].value("rate", HUGE_VAL) < 8 * top) {
    refuse("output.receivers.rate",
           "the responses are made from these samples. Give at least 8 times "
           "`output.room.max_frequency`, {:g} Hz, or remove the key.",
           std::ceil(8 * top));
  }
  if (end * rate > max_response_samples) {
    refuse("time.end",
           "that makes responses of {:.3g} samples; the limit is {:.0e}. Shorten it, or lower "
           "`output.room.rate`.",
           end * rate, max_response_samples);
  }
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
       {"material", text(), "the one to take from that table", "", false, nullptr,
        "the one with the group's name"}},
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
  return {"absorption_factors",
          map({"FREQUENCY",
               {Spec::Kind::number, {}, {}, 0.01, 100},
               "the band's factor; the key is its centre, in Hz"}),
          "scales every wall that is given by its absorption; `dgwave.calibrate` finds them",
          "",
          false,
          nullptr,
          "1"};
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

Key room_key() {
  const Spec air =
      record({defaulting({"temperature", {Spec::Kind::number, {}, {}, -50, 60}, "", "°C"}, 20.0),
              defaulting({"humidity", {Spec::Kind::number, {}, {}, 0, 100}, "relative", "%"}, 50.0),
              defaulting({"pressure", {Spec::Kind::number, {}, {}, 1e4, 2e5}, "", "Pa"}, 101325.0)});
  return {"room",
          record({required({"max_frequency", positive(), "the responses are flat up to it", "Hz"}),
                  defaulting({"rate", integer(1, 1e9), "of the WAV files", "Hz"}, 48000),
                  {"air", air, "absorbs as in ISO 9613-1", "", false, nullptr, "none"},
                  defaulting({"bands", choice({"octave", "third"}), "of the figures"}, "octave"),
                  defaulting({"ambisonics", flag(), "also write first-order AmbiX"}, false),
                  {"up", choice({"x", "y", "z"}), "the vertical axis, for the lateral fraction", "", false,
                   nullptr, "z"}}),
          "impulse responses and ISO 3382 figures; it chooses a missing `signal`, and `mesh.size` or a box's "
          "`cells`",
          "",
          false,
          nullptr,
          "none"};
}

Key decay_key() {
  return {"decay",
          {Spec::Kind::number, {}, {}, 1, 100},
          fmt::format("with `output.room`: stop when every band has fallen this far. `end` is then a cap, by "
                      "default {:g} s",
                      default_cap),
          "dB"};
}

Json room_conditions() {
  return Json::parse(R"({
    "if": {"required": ["output"], "properties": {"output": {
      "type": "object", "required": ["room"], "properties": {"room": {"type": "object"}}}}},
    "then": {"properties": {"time": {"anyOf": [{"required": ["end"]}, {"required": ["decay"]}]}}},
    "else": {"properties": {
      "time": {"required": ["end"], "not": {"required": ["decay"]}},
      "sources": {"required": ["signal"], "items": {"required": ["signal"]}}}}})");
}

bool complete_room(Json& values, bool generates_mesh) {
  if (!values["output"].contains("room")) {
    require_what_no_room_chooses(values);
    return false;
  }
  Json& time = values["time"];
  if (!time.contains("end")) {
    if (!time.contains("decay"))
      refuse("time.end", "the key is missing. Add it, in s, or `time.decay`, in dB.");
    time["end"] = default_cap;
  }
  require_workable_room(values);
  const double top = values["output"]["room"]["max_frequency"];
  // Its spectrum falls only to a quarter at the top, and has the bass that a Ricker pulse lacks.
  const double width = 0.25 / top;
  for (Json& source : values["sources"]) {
    if (!source.contains("signal"))
      source["signal"] = {{"type", "gaussian"}, {"width", width}, {"delay", 6 * width}};
  }
  Json& mesh = values["mesh"];
  const bool sizes_box = mesh.contains("box") && !mesh["box"].contains("cells");
  if ((!generates_mesh && !sizes_box) || mesh.contains("size") || values.contains("accuracy")) return false;
  if (values["materials"].empty()) return false;
  const CellShape shape = cell_shape_of(mesh);
  if (shape == CellShape::hex && !mesh.contains("file")) values.emplace("order", cheapest_room_order);
  const double size = room_size(values, shape, largest_order(values));
  if (!sizes_box) {
    mesh["size"] = size;
    return mesh.contains("file");
  }
  Json& box = mesh["box"];
  for (std::size_t axis = 0; axis < std::min(box["min"].size(), box["max"].size()); ++axis) {
    const double length =
        mesh["scale"].get<double>() * (box["max"][axis].get<double>() - box["min"][axis].get<double>());
    box["cells"].push_back(std::lround(std::clamp(std::ceil(length / size), 1.0, 1e9)));
  }
  return false;
}

double room_size(const Json& values, CellShape shape, int order) {
  double slowest = HUGE_VAL;
  for (const Json& material : values["materials"]) {
    if (!material["speed"].is_number())
      refuse(values["mesh"].contains("box") ? "mesh.box.cells" : "mesh.size",
             "`output.room` chooses it only where no speed varies. Add the key.");
    slowest = std::min(slowest, material["speed"].get<double>());
  }
  return size_for_reverberation(shape, std::min(order, highest_order(shape)),
                                slowest / values["output"]["room"]["max_frequency"].get<double>());
}

std::optional<room::Options> read_room(const Json& values) {
  if (!values["output"].contains("room")) return std::nullopt;
  const Json& given = values["output"]["room"];
  room::Options options{
      given["max_frequency"], given["rate"], given["bands"] == "third" ? 3 : 1, given["ambisonics"], {}};
  options.up = given.value("up", "z")[0] - 'x';
  if (given.contains("air"))
    options.air = {given["air"]["temperature"], given["air"]["humidity"], given["air"]["pressure"]};
  return options;
}

}  // namespace dgwave
