#include "app/case/monitor_keys.hpp"

#include <set>

#include "app/case/spec_builders.hpp"
#include "core/error.hpp"

namespace dgwave {
namespace {

using namespace specs;

constexpr double max_frequencies = 1000, max_far_rows = 1e7, max_flux_surfaces = 1000;

/// A list, or evenly spaced values.
Spec series(const Spec& item, double most) {
  Spec spec = list(item, 1, most);
  spec.keys.push_back({"", record({required({"from", item, "or evenly spaced values: the first"}),
                                   required({"to", item, "the last"}),
                                   required({"count", integer(1, most), "their number"})})});
  return spec;
}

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

}  // namespace

std::vector<Key> monitor_keys(const std::vector<std::string>& names) {
  const Key frequencies = required({"frequencies", series(positive(), max_frequencies), "one or more", "Hz"});
  const Spec angles = series({Spec::Kind::number, {}, {}, -720, 720}, 1e5);
  const Spec far_field =
      record({required({"surface", text(), "a closed boundary group around all sources and scatterers"}),
              frequencies,
              {"theta", angles, "from +z", "degrees", false, nullptr, "0 to 180; in 2D, 90"},
              {"phi", angles, "from +x", "degrees", false, nullptr, "0 and 90; in 2D, 0 to 360"}});
  const Key peaks =
      defaulting({"fields", list(choice(names), 1), "a vector's or a tensor's name takes its norm"},
                 names.front(), [first = names.front()](const Json&) { return Json{first}; });
  return {{"spectra", record({frequencies}),
           "every field's Fourier transform, over that of the first source's signal"},
          {"peak", record({peaks}), "the largest magnitude reached at each point"},
          {"flux",
           record({required({"surfaces", list(text(), 1, max_flux_surfaces),
                             "boundary groups, which may be interior"}),
                   {"frequencies", frequencies.spec, "at which to give the mean power too", "Hz", false,
                    nullptr, "none"}}),
           "the power through surfaces, at every step"},
          {"resonances",
           record({required({"from", positive(), "the lowest frequency", "Hz"}),
                   required({"to", positive(), "the highest", "Hz"})}),
           "the frequency and Q of what rings on at the receivers after the sources end"},
          {"far_field", far_field, "radar cross-section, target strength or radiation pattern"}};
}

void read_monitors(const Json& output, const EquationTraits& traits, int dim, Model& model) {
  if (output.contains("spectra")) {
    model.spectra = distinct(values_of_series(output["spectra"]["frequencies"]));
    std::sort(model.spectra.begin(), model.spectra.end());
  }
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
}

}  // namespace dgwave
