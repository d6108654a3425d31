#include "app/case/model_reader.hpp"

#include "app/case/accuracy_keys.hpp"
#include "app/case/equation_keys.hpp"
#include "app/case/impedance_keys.hpp"
#include "app/case/material_keys.hpp"
#include "app/case/monitor_keys.hpp"
#include "app/case/open_keys.hpp"
#include "app/case/port_keys.hpp"
#include "app/case/receiver_keys.hpp"
#include "app/case/room_keys.hpp"
#include "app/case/shot_keys.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/utc.hpp"
#include "io/signal_file.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {
namespace {

constexpr double max_snapshots = 100'000;
constexpr double max_samples = 1e9;

const Json& section(const Json& values, const char* name) {
  static const Json absent = Json::object();
  return values.contains(name) ? values[name] : absent;
}

template <class Type>
const Type& type_of(const Json& entry, const std::vector<Type>& types) {
  return *std::ranges::find(types, entry["type"].get<std::string>(), &Type::name);
}

Signal signal_from(const Json& signal, const std::string& key) {
  const Json& type = signal["type"];
  if (type == "ricker") return ricker_signal(signal["frequency"], signal["delay"]);
  if (type == "gaussian") return gaussian_signal(signal["width"], signal["delay"]);
  if (type == "step") return step_signal(signal["width"], signal["delay"]);
  if (type == "burst") return burst_signal(signal["frequency"], signal["cycles"]);
  if (type == "sine") return sine_signal(signal["frequency"], signal["rise"]);
  if (type == "expression") return expression_signal(Expression(signal["value"], "t", key + ".value"));
  return read_signal(signal["file"].get<std::string>(), key + ".file");
}

std::map<int, Expression> fields_from(const Json& values, const char* name, const EquationTraits& traits,
                                      const char* variables) {
  const std::vector<std::string> names = traits.field_names();
  std::map<int, Expression> fields;
  for (const auto& entry : section(values, name).items()) {
    const std::string key = fmt::format("{}.{}", name, entry.key());
    const auto field = std::find(names.begin(), names.end(), entry.key());
    if (field == names.end()) refuse(key, "this 2D run has no such field. Valid: {}.", join(names));
    fields.emplace(field - names.begin(), Expression(entry.value(), variables, key));
  }
  return fields;
}

Source read_source(Json entry, const std::string& key, const SourceType& type, const Shape& shape,
                   const Site& site, Model& model) {
  Source source{key, {}};
  if (type.read_whole != nullptr) {
    type.read_whole(entry, site, source, model);
    source.is_from_file = true;
    return source;
  }
  source.signal = signal_from(entry["signal"], key + ".signal");
  if (type.is_point()) {
    const Point position = placed_point(entry, "position", site, key);
    entry["position"] = std::vector(position.begin(), position.begin() + shape.dim);
  }
  type.read(entry, shape, source);
  if (entry.contains("depth")) source.emitters.front().depth = entry["depth"].get<double>();
  return source;
}

void read_times(const Json& values, Model& model) {
  const Json& time = values["time"];
  model.end = time["end"];
  if (time.contains("decay")) model.decay = time["decay"].get<double>();
  if (time.contains("origin") && !(model.origin_time = utc_seconds(time["origin"].get<std::string>())))
    refuse("time.origin", "it is no time in UTC. Write it like 2024-05-17T08:30:00.5.");
  model.cfl = time.value("cfl", 1.0);
  // YAML 1.1 programs turn on and off into true and false.
  if (const std::string local = time["local"]; local != "auto")
    model.local = local == "on" || local == "true" ? Local::on : Local::off;
  if (time.contains("step")) model.step = time["step"].get<double>();
  if (const Json& receivers = section(values["output"], "receivers"); receivers.contains("rate")) {
    model.receiver_rate = receivers["rate"].get<double>();
    if (const double count = output_count(model.end, 1 / *model.receiver_rate); count > max_samples) {
      refuse("output.receivers.rate", "that makes {:.3g} samples a receiver; the limit is {:.0e}. Lower it.",
             count, max_samples);
    }
  }
  if (const Json& snapshots = section(values["output"], "snapshots"); snapshots.contains("every")) {
    model.snapshot_interval = snapshots["every"].get<double>();
    if (const double count = output_count(model.end, *model.snapshot_interval); count > max_snapshots) {
      refuse("output.snapshots.every", "that makes {:.3g} snapshots; the limit is {:.0f}. Lengthen it.",
             count, max_snapshots);
    }
  }
}

/// Each signal's key, and its frequency if it is a sine.
std::vector<std::pair<std::string, double>> tones_of(const Model& model) {
  std::vector<std::pair<std::string, double>> tones;
  tones.reserve(model.sources.size());
  for (const Source& source : model.sources) tones.emplace_back(source.key + ".signal", source.signal.tone);
  for (const Wall& wall : model.walls) {
    if (wall.signal) tones.emplace_back("boundaries." + wall.group + ".signal", wall.signal->tone);
  }
  return tones;
}

/// A sine never ends, so it has no transform but its steady amplitude.
void require_steady_spectra(const Model& model, const std::vector<std::pair<std::string, double>>& tones) {
  for (const auto& [key, tone] : tones) {
    if (tone == 0) continue;
    if (model.room || !model.port_frequencies.empty())
      refuse(key,
             "a `sine` holds one frequency and never ends, so it cannot go with `output.{}`. Use a pulse.",
             model.room ? "room" : "s_parameters");
    for (const double frequency : model.monitored_frequencies()) {
      if (model.tone == 0 || std::abs(frequency / tone - 1) > 1e-6)
        refuse(key,
               "with a `sine`, spectra are steady amplitudes. All signals must then be sines, and they and "
               "all of `output` must have the one frequency of {:.9g} Hz. "
               "For several frequencies, use a pulse.",
               tone);
    }
  }
}

}  // namespace

void require_within_limits(const Json& values) {
  Model model;
  read_times(values, model);
  std::size_t receivers = 0;
  for (const auto& item : section(values, "receivers").items())
    limit_receivers(receivers += item.value().value("count", 1), "receivers." + item.key());
}

int largest_order(const Json& values) {
  const Json& order = section(values, "order");
  return order.empty() ? Model().order : std::max_element(order.begin(), order.end())->get<int>();
}

Model read_scene_model(const Json& values, const Shape& shape, const GridSite& site) {
  const EquationKeys keys = keys_of(shape.equation);
  Model model;
  model.equation = shape.equation;
  for (const auto& entry : section(values, "order").items())
    model.region_orders.push_back({values["order"].is_object() ? entry.key() : default_group, entry.value()});
  model.precision = shape.precision;
  read_times(values, model);
  model.room = read_room(values);
  model.accuracy = read_accuracy(values);

  for (const auto& entry : values["materials"].items())
    model.materials.push_back(read_material(entry.key(), entry.value(), keys.material, shape, site));
  model.loss_fit = read_loss_fit(section(values, "loss_fit"));
  std::vector<Wall> from_table;
  for (const auto& entry : section(values, "boundaries").items()) {
    if (entry.value()["type"] == "periodic") {
      model.periods.push_back({entry.key(), entry.value()["with"]});
      continue;
    }
    if (std::vector<Wall> listed = walls_from_table(values["boundaries"], entry.key()); !listed.empty()) {
      from_table = std::move(listed);
      continue;
    }
    const WallType& type = type_of(entry.value(), keys.walls);
    Wall& wall = model.walls.emplace_back(Wall{entry.key(), type.name, type.exterior});
    if (type.read != nullptr) type.read(entry.value(), "boundaries." + entry.key(), wall);
    if (type.driven_unit.empty()) continue;
    wall.signal = signal_from(entry.value()["signal"], "boundaries." + entry.key() + ".signal");
    wall.amplitude = entry.value()["amplitude"];
  }
  model.walls.insert(model.walls.end(), from_table.begin(), from_table.end());
  scale_absorption(section(values, "absorption_factors"), model.walls);
  model.pml = read_pml(values);
  if (model.pml) model.walls.push_back({behind_pml, "absorbing", Exterior::matched});
  read_ports(values, shape, model);
  const EquationTraits traits = traits_of(shape.equation, shape.dim);
  model.initial = fields_from(values, "initial", traits, "xyz");
  model.exact = fields_from(values, "exact", traits, "xyzt");
  return model;
}

Model read_model(const Json& values, const Shape& shape, const Mesh* mesh) {
  const Site site(values, shape.dim, mesh);
  const EquationTraits traits = traits_of(shape.equation, shape.dim);
  const EquationKeys keys = keys_of(shape.equation);
  Model model = read_scene_model(values, shape, site.for_grids());
  model.on_earth = site.on_earth();

  for (const auto& item : section(values, "sources").items()) {
    const Json& entry = item.value();
    const std::string key = "sources." + item.key();
    const Source& source =
        model.sources.emplace_back(read_source(entry, key, type_of(entry, keys.sources), shape, site, model));
    if ((source.wave || source.transducer) && model.room)
      refuse(key + ".type", "`output.room` needs a point source, not a {}. Remove one of the two.",
             source.wave ? "plane wave" : "transducer");
  }
  const std::vector<std::pair<std::string, double>> tones = tones_of(model);
  const bool is_steady =
      !model.room && model.port_frequencies.empty() &&
      std::ranges::all_of(tones, [&](const auto& each) { return each.second == tones[0].second; });
  model.tone = is_steady && !tones.empty() ? tones[0].second : 0;
  read_monitors(values["output"], traits, shape.dim, model);
  require_steady_spectra(model, tones);
  model.receivers = read_receivers(section(values, "receivers"), site);
  model.shots = read_shots(values, site, model);
  if (!model.shots.empty()) model.tone = 0;
  read_trace_output(section(values["output"], "receivers"), traits, shape.dim, model);
  return model;
}

}  // namespace dgwave
