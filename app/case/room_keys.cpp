#include "app/case/room_keys.hpp"

#include "app/case/mesh_keys.hpp"
#include "app/case/model_reader.hpp"
#include "app/case/spec_builders.hpp"
#include "core/text.hpp"
#include "room/decay.hpp"
#include "solver/element/error_model.hpp"

namespace dgwave {
namespace {

using namespace specs;

constexpr double max_response_samples = 4e6;

void require_what_no_room_chooses(const Json& values) {
  for (std::size_t i = 0; values.contains("sources") && i < values["sources"].size(); ++i) {
    if (values["equation"] == "acoustics" && !values["sources"][i].contains("signal"))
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

double size_for(const Json& values, CellShape shape, int order, double frequency) {
  double slowest = HUGE_VAL;
  for (const Json& material : values["materials"]) {
    if (!material["speed"].is_number())
      refuse(values["mesh"].contains("box") ? "mesh.box.cells" : "mesh.size",
             "`output.room` chooses it only where no speed varies. Add the key.");
    slowest = std::min(slowest, material["speed"].get<double>());
  }
  return size_for_reverberation(shape, std::min(order, highest_order(shape)), slowest / frequency);
}

}  // namespace

Key room_key() {
  const Spec air = record({defaulting({"temperature", number(-50, 60), "", "°C"}, 20.0),
                           defaulting({"humidity", number(0, 100), "relative", "%"}, 50.0),
                           defaulting({"pressure", number(1e4, 2e5), "", "Pa"}, 101325.0)});
  return optional(
      {"room",
       record({required({"max_frequency", positive(), "the responses are flat up to it", "Hz"}),
               defaulting({"rate", integer(1, 1e9), "of the WAV files", "Hz"}, 48000),
               optional({"air", air, "absorbs as in ISO 9613-1"}, "none"),
               defaulting({"bands", choice({"octave", "third"}), "of the figures"}, "octave"),
               defaulting({"ambisonics", flag(), "also write first-order AmbiX"}, false),
               optional({"up", choice({"x", "y", "z"}),
                         "the vertical axis, for the lateral fraction and ambisonics"},
                        "z; for glTF, y")}),
       "impulse responses and ISO 3382 figures; it chooses a missing `signal`, and `mesh.size` or a box's "
       "`cells`"},
      "none");
}

Json room_conditions() {
  return Json::parse(R"({
    "anyOf": [{"required": ["ports"]},
              {"required": ["time"], "properties": {"time": {"anyOf": [{"required": ["end"]}, {"required": ["decay"]}]}}}],
    "if": {"required": ["output"], "properties": {"output": {
      "type": "object", "required": ["room"], "properties": {"room": {"type": "object"}}}}},
    "else": {"properties": {"sources": {
      "anyOf": [{"required": ["signal"]}, {"properties": {"type": {"enum": ["cmt", "srf"]}}}],
      "items": {"anyOf": [{"required": ["signal"]}, {"properties": {"type": {"enum": ["cmt", "srf"]}}}]}}}}})");
}

bool complete_room(Json& values, bool generates_mesh) {
  if (!values["output"].contains("room")) {
    require_what_no_room_chooses(values);
    return false;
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
  const bool is_open = mesh.contains("file") && mesh.value("shape", "") != "hex";
  if (shape == CellShape::hex && !is_open) values.emplace("order", cheapest_room_order);
  // Stored results are recognised by this size, so that of simplices is fixed. A file's is chosen again
  // later.
  const double size =
      size_for(values, shape, largest_order(values),
               shape == CellShape::hex ? read_room(values).value().resolved_frequency() : top);
  if (!sizes_box) {
    mesh["size"] = size;
    return is_open;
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
  return size_for(values, shape, order, read_room(values).value().resolved_frequency());
}

std::optional<room::Options> read_room(const Json& values) {
  if (!values["output"].contains("room")) return std::nullopt;
  const Json& given = values["output"]["room"];
  room::Options options{
      given["max_frequency"], given["rate"], given["bands"] == "third" ? 3 : 1, given["ambisonics"], {}};
  const std::string file = lower_case(values["mesh"].value("file", ""));
  options.up = given.value("up", file.ends_with(".gltf") || file.ends_with(".glb") ? "y" : "z")[0] - 'x';
  options.is_up_given = given.contains("up");
  if (given.contains("air"))
    options.air = {given["air"]["temperature"], given["air"]["humidity"], given["air"]["pressure"]};
  return options;
}

}  // namespace dgwave
