#include "app/case/monitor_keys.hpp"

#include <set>

#include "app/case/equation_keys.hpp"
#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

using namespace specs;

constexpr double max_frequencies = 1000, max_far_rows = 1e7, max_flux_surfaces = 1000, max_grid_points = 2e8;

std::vector<double> values_of_series(const Json& given) {
  if (given.is_array()) return given;
  std::vector<double> values(given["count"].get<std::size_t>());
  const double from = given["from"], to = given["to"];
  const double intervals = std::max(1.0, static_cast<double>(values.size()) - 1);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = from + (to - from) * static_cast<double>(i) / intervals;
  return values;
}

/// In the order given.
template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::set<T> seen;
  std::erase_if(values, [&](const T& value) { return !seen.insert(value).second; });
  return values;
}

FarFieldRequest read_far_field(const Json& given, int dim) {
  const Json degrees{{"from", 0}, {"to", dim == 3 ? 180 : 360}, {"count", dim == 3 ? 181 : 361}};
  FarFieldRequest request{given["surface"], distinct(values_of_series(given["frequencies"])),
                          values_of_series(given.value("theta", dim == 3 ? degrees : Json{90})),
                          values_of_series(given.value("phi", dim == 3 ? Json{0, 90} : degrees))};
  if (dim == 2 && distinct(request.thetas) != std::vector{90.0}) {
    refuse("output.far_field.theta",
           "a 2D mesh lies in the plane where theta is 90. Remove the key, and give the angles from +x as "
           "`phi`.");
  }
  const auto rows =
      static_cast<double>(request.frequencies.size() * request.thetas.size() * request.phis.size());
  if (rows > max_far_rows)
    refuse("output.far_field",
           "that makes {:.3g} rows; the limit is {:.0e}. Ask for fewer angles or frequencies.", rows,
           max_far_rows);
  return request;
}

OutputGrid read_grid(const Json& given, int dim, const Model& model) {
  OutputGrid grid{
      point_from(given["min"], dim, "output.grid.min"), given["spacing"], {}, model.spectra, model.peaks};
  const Point extent = point_from(given["max"], dim, "output.grid.max") - grid.min;
  double points = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] < 0) refuse("output.grid.max", "it lies below `min` along {}.", "xyz"[axis]);
    const double count = std::floor(extent[axis] / grid.spacing + 1e-6) + 1;
    if ((points *= count) > max_grid_points)
      refuse(
          "output.grid.spacing",
          "that makes over {:.3g} points; the limit is {:.0e}. Widen it, or take a plane or a smaller box.",
          points, max_grid_points);
    grid.counts[axis] = static_cast<std::size_t>(count);
  }
  if (given.contains("frequencies"))
    std::ranges::copy(values_of_series(given["frequencies"]), std::back_inserter(grid.frequencies));
  if (grid.frequencies.empty() && model.tone > 0) grid.frequencies = {model.tone};
  grid.frequencies = ascending_series(grid.frequencies);
  // With a plane wave, peaks cost the accuracy of weak scatterers.
  const bool is_lit =
      std::ranges::any_of(model.sources, [](const Source& source) { return source.wave.has_value(); });
  if (grid.peaks.empty() && model.tone == 0 && !(is_lit && !grid.frequencies.empty()))
    grid.peaks = {traits_of(model.equation, dim).fields[0].array};
  return grid;
}

}  // namespace

std::vector<double> ascending_series(const Json& given) {
  std::vector<double> values = distinct(values_of_series(given));
  std::ranges::sort(values);
  return values;
}

std::vector<Key> monitor_keys(const std::vector<std::string>& names) {
  const Key frequencies = required({"frequencies", series(positive(), max_frequencies), "one or more", "Hz"});
  const Spec angles = series(number(-720, 720), 1e5);
  const Spec far_field =
      record({required({"surface", text(), "a closed boundary group around all sources and scatterers"}),
              frequencies, optional({"theta", angles, "from +z", "degrees"}, "0 to 180; in 2D, 90"),
              optional({"phi", angles, "from +x", "degrees"}, "0 and 90; in 2D, 0 to 360")});
  const Key peaks =
      defaulting({"fields", list(choice(names), 1), "a vector's or a tensor's name takes its norm"},
                 names.front(), [first = names.front()](const Json&) { return Json{first}; });
  return {{"spectra", record({frequencies}),
           "every field's Fourier transform, over that of the first source's signal"},
          {"peak", record({peaks}), "the largest magnitude reached at each point"},
          {"flux",
           record({required({"surfaces", list(text(), 1, max_flux_surfaces),
                             "boundary groups, which may be interior"}),
                   optional({"frequencies", frequencies.spec, "at which to give the mean power too", "Hz"},
                            "none")}),
           "the power through surfaces, at every step"},
          {"resonances",
           record({required({"from", positive(), "the lowest frequency", "Hz"}),
                   required({"to", positive(), "the highest", "Hz"})}),
           "the frequency and Q of what rings on at the receivers after the sources end"},
          {"grid",
           record({required({"min", vector(), "its first point", "m"}),
                   required({"max", vector(), "equal to `min` along an axis for a plane", "m"}),
                   required({"spacing", positive(), "along every axis", "m"}),
                   optional({"frequencies", frequencies.spec, "for spectra on the grid alone", "Hz"},
                            "that of a `sine`")}),
           "spectra, intensity, heating, peaks and snapshots on a regular grid"},
          {"far_field", far_field, "radar cross-section, target strength or radiation pattern"}};
}

Key ground_motion_key() {
  return {
      "ground_motion",
      record({optional({"spacing", positive(), "of its points", "m"}, "a fifth of the surface's elements")}),
      "a map of peak ground velocity and acceleration"};
}

void read_monitors(const Json& output, const EquationTraits& traits, int dim, Model& model) {
  if (output.contains("spectra")) model.spectra = ascending_series(output["spectra"]["frequencies"]);
  if (output.contains("peak")) model.peaks = distinct<std::string>(output["peak"]["fields"]);
  for (const std::string& name : model.peaks) {
    if (std::none_of(traits.fields.begin(), traits.fields.end(),
                     [&](const Field& field) { return field.is_called(name); }))
      refuse("output.peak.fields", "a 2D run has no '{}'. Remove it.", name);
  }
  if (output.contains("flux")) model.flux_surfaces = distinct<std::string>(output["flux"]["surfaces"]);
  if (output.contains("flux") && output["flux"].contains("frequencies"))
    model.flux_frequencies = distinct(values_of_series(output["flux"]["frequencies"]));
  if (output.contains("resonances")) {
    model.resonances = Interval{output["resonances"]["from"], output["resonances"]["to"]};
    if (model.resonances->length() <= 0) refuse("output.resonances.to", "it must be above `from`.");
  }
  if (output.contains("far_field")) model.far_field = read_far_field(output["far_field"], dim);
  if (output.contains("ground_motion")) {
    if (std::ranges::any_of(model.sources, [](const Source& source) { return source.wave.has_value(); }))
      refuse("output.ground_motion",
             "it cannot go with a plane wave. Use `output.peak`, or receivers on the surface.");
    const Json& given = output["ground_motion"];
    model.ground_motion = {given.contains("spacing") ? std::optional(given["spacing"].get<double>())
                                                     : std::nullopt};
  }
  if (output.contains("grid")) model.grid = read_grid(output["grid"], dim, model);
}

}  // namespace dgwave
