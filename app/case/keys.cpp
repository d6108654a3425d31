#include "app/case/keys.hpp"

#include "app/case/accuracy_keys.hpp"
#include "app/case/decay_keys.hpp"
#include "app/case/equation_keys.hpp"
#include "app/case/impedance_keys.hpp"
#include "app/case/layer_keys.hpp"
#include "app/case/material_keys.hpp"
#include "app/case/mesh_keys.hpp"
#include "app/case/monitor_keys.hpp"
#include "app/case/open_keys.hpp"
#include "app/case/port_keys.hpp"
#include "app/case/receiver_keys.hpp"
#include "app/case/room_keys.hpp"
#include "app/case/shot_keys.hpp"
#include "app/case/site.hpp"
#include "app/case/spec_builders.hpp"
#include "core/lists.hpp"
#include "io/directory.hpp"
#include "io/lagrange_grid.hpp"

namespace dgwave {
namespace {

using namespace specs;

Key equation_key() {
  std::vector<std::string> names;
  for (const Equation equation : all_equations()) names.push_back(traits_of(equation, 3).name);
  return defaulting({"equation", choice(names), "the physics"}, names.front());
}

Key signal_key() {
  const Key frequency = required({"frequency", positive(), "the centre frequency f", "Hz"});
  const Key width = required({"width", positive(), "the standard deviation", "s"});
  const Key delay{"delay", number(), "the time of the centre", "s"};
  const Key six_widths =
      defaulting(delay, "6 widths", [](const Json& signal) { return 6 * signal["width"].get<double>(); });
  Spec spec = variant({
      {"ricker",
       record({frequency,
               defaulting(delay, "1.5 / f",
                          [](const Json& signal) { return 1.5 / signal["frequency"].get<double>(); })}),
       "(1 − 2a²) exp(−a²), a = π f (t − delay)"},
      {"gaussian", record({width, six_widths}), "exp(−((t − delay) / width)² / 2)"},
      {"step", record({width, six_widths}), "(1 + erf((t − delay) / (√2 width))) / 2"},
      {"burst", record({frequency, required({"cycles", positive(), "the length, in periods"})}),
       "sin(2π f t) sin²(π f t / cycles) until cycles / f, then 0"},
      {"sine", record({frequency, defaulting({"rise", positive(), "the periods over which it rises"}, 4.0)}),
       "sin(2π f t), switched on smoothly; spectra are then steady amplitudes"},
      {"expression", record({required({"value", text(), "an expression of t"})}), "a formula"},
      {"file", record({required({"file", path(), "a mono WAV file, or a CSV table of t and value"})}),
       "samples; 0 outside them"},
  });
  spec.name = "SIGNAL";
  return required({"signal", spec, "the time history s(t)"});
}

Key boundaries_key(const EquationKeys& equation) {
  std::vector<Key> types;
  for (const WallType& wall : equation.walls) {
    std::vector<Key> keys = wall.keys;
    if (!wall.driven_unit.empty())
      keys = {defaulting({"amplitude", number(), "the signal's factor", wall.driven_unit}, 1.0),
              signal_key()};
    types.push_back({wall.name, record(keys), wall.meaning});
  }
  types.push_back(periodic_key());
  return {"boundaries",
          map({"GROUP", variant(types),
               "a physical group's name or number, or `default`; the bare type will do"}),
          "every boundary face needs one; on an interior surface it makes a thin wall"};
}

Key sources_key(const EquationKeys& equation) {
  std::vector<Key> types;
  for (const SourceType& source : equation.sources) {
    std::vector<Key> keys = source.keys;
    if (source.is_point()) keys.insert(keys.begin() + 1, depth_key());
    if (source.read_whole == nullptr) keys.push_back(signal_key());
    if (equation.has_rooms) {
      keys.back().required = false;
      keys.back().fallback_text = "required, unless `output.room` chooses it";
    }
    types.push_back({source.name, record(keys), source.meaning});
  }
  return {"sources", list(variant(types)), "points, lines, sheets and plane waves"};
}

Key fields_key(const char* name, const EquationTraits& traits, const char* meaning, const char* variables) {
  const std::vector<Key> keys = transformed(traits.fields, [&](const Field& field) {
    return Key{field.name, text(), fmt::format("an expression of {}", variables), field.unit};
  });
  return {name, record(keys), meaning};
}

Key time_key() {
  const Key cfl = {"cfl", positive(), "a fraction of the automatic step"};
  const Key local = {"local", choice({"auto", "on", "off", "true", "false"}),
                     "local time stepping; `auto` uses it where it wins"};
  const Spec spec = record(
      {optional({"end", positive(), "the time at which the run ends", "s"}, "required without `decay`"),
       {"step", positive(), "the step of the coarsest level, shortened to divide `end`; instead of `cfl`",
        "s"},
       defaulting(cfl, 1.0),
       defaulting(local, "auto"),
       decay_key(),
       optional({"origin", text(), "when t = 0 is, in UTC, such as 2024-05-17T08:30:00"},
                "a CMTSOLUTION's")});
  return defaulting({"time", spec, "a map with at least `end` or `decay`"},
                    "required, unless ports are driven", [](const Json&) {
                      return Json{{"cfl", 1.0}, {"local", "auto"}};
                    });
}

Key output_key(const EquationTraits& traits, const EquationKeys& equation) {
  std::vector<Key> receivers = equation.receivers;
  receivers.insert(
      receivers.begin(),
      optional({"rate", positive(), "uniform samples a second, from t = 0", "Hz"}, "every step"));
  std::vector<std::string> names = transformed(point_arrays(traits), &PointArray::name);
  const std::vector<std::string> all = names;
  for (const Field& field : traits.fields) {
    if (field.name != field.array) names.push_back(field.name);
  }
  for (const Key& key : trace_keys(traits)) receivers.push_back(key);
  const Spec snapshots = record(
      {required({"every", positive(), "the time between snapshots, from t = 0", "s"}),
       defaulting({"fields", list(choice(names), 1), "a component brings its whole array"}, "all",
                  [all](const Json&) { return Json(all); }),
       defaulting({"format", choice({"vtu", "vtkhdf"}), "`vtkhdf` is one smaller file, but needs ParaView 6"},
                  "vtu"),
       optional({"precision", choice({"double", "single"}), "of the stored fields"}, "the run's"),
       optional({"surfaces", list(text(), 1),
                 "boundary groups, such as `zmax`, to write in the place of the volume"},
                "none")});
  Key output{"output",
             record({optional({"directory", path(), "where results go"}, "the case's name + `.out`"),
                     {"receivers", record(receivers)},
                     optional({"snapshots", snapshots, "fields for ParaView"}, "none")})};
  for (const Key& key : monitor_keys(names)) output.spec.keys.push_back(key);
  output.spec.keys.push_back(traits.equation == Equation::elastic ? ground_motion_key() : s_parameters_key());
  if (equation.has_rooms) output.spec.keys.push_back(room_key());
  return output;
}

}  // namespace

Equation equation_of(const Node& document) {
  const Node* named = document.find("equation");
  if (named == nullptr) return all_equations().front();
  const Key key = equation_key();
  const std::string name = validate({Node::Kind::map, "", "", {*named}}, record({key}), {})["equation"];
  return all_equations()[std::ranges::find(key.spec.choices, name) - key.spec.choices.begin()];
}

Spec case_spec(Equation equation) {
  const EquationTraits traits = traits_of(equation, 3);
  const EquationKeys own = keys_of(equation);
  Spec material = material_spec(own.material.keys);
  if (equation != Equation::maxwell) {
    for (Key& key : material.keys) key.unless = key.required ? "file" : "";
    std::ranges::copy(layer_table_keys(), std::back_inserter(material.keys));
  }
  Spec spec = record({
      defaulting({"format_version", integer(1, format_version), "of this file"}, format_version),
      equation_key(),
      optional({"order", one_or_by_region(integer(1, max_order)), "the polynomial degree"},
               "4, unless `accuracy` or `output.room` chooses"),
      accuracy_key(),
      defaulting({"precision", choice({"double", "single"}), "of the fields; time is always double"},
                 "double"),
      mesh_key(),
      geography_key(),
      required({"materials",
                map({"GROUP", material, "a physical group's name or number; `default` takes the rest"}),
                "a material for each region"}),
      loss_fit_key(),
      boundaries_key(own),
      pml_key(equation),
      fields_key("initial", traits, "fields at t = 0; the rest start at zero", "x, y, z"),
      fields_key("exact", traits, "the L2 error of these fields at the run's end goes to the summary",
                 "x, y, z, t"),
      sources_key(own),
      receivers_key(),
      shots_key(),
      time_key(),
      output_key(traits, own),
      {"checkpoint",
       record({optional({"every", positive(), "the wall time between checkpoints", "s"},
                        "60, or 100 times what one takes"),
               optional({"walltime", positive(),
                         "the wall time after which the run stops, with exit status 75", "s"},
                        "none")}),
       "with either key, a finished run keeps a checkpoint, so that it can be extended"},
  });
  if (equation != Equation::elastic)
    spec.keys.insert(std::ranges::find(spec.keys, "receivers", &Key::name), ports_key(equation));
  if (own.has_rooms) spec.keys.push_back(absorption_factors_key());
  spec.keys.insert(spec.keys.begin() + 2, own.top.begin(), own.top.end());
  return spec;
}

}  // namespace dgwave
