#include "app/commands/fit_tables.hpp"

#include "app/console.hpp"
#include "core/text.hpp"

namespace dgwave {

/// Rows of the target beside the fit. An absorption table also has the wall that stands for it.
Json impedance_walls(const Space& space, const std::vector<WallFit>& fits) {
  const auto absorption = [](fitting::Complex reflection) {
    return room::diffuse_absorption(room::cayley(reflection));
  };
  Json walls = Json::array();
  for (const WallFit& fit : fits) {
    if (!fit.target) continue;
    const Wall& wall = space.model.walls[fit.wall];
    const auto* table = std::get_if<room::Absorption>(&wall.surface.value());
    const WallComparison comparison = compare_at_given(fit);
    Json rows = Json::array();
    for (std::size_t i = 0; i < comparison.frequencies.size(); ++i) {
      const fitting::Complex target = comparison.target[i];
      Json row{{"frequency", comparison.frequencies[i]},
               {"target", {target.real(), target.imag()}},
               {"target_absorption", absorption(target)}};
      if (table != nullptr) row["table"] = table->at(comparison.frequencies[i]);
      if (i < comparison.fit.size()) {
        row["fit"] = {comparison.fit[i].real(), comparison.fit[i].imag()};
        row["fit_absorption"] = absorption(comparison.fit[i]);
      }
      rows.push_back(row);
    }
    walls.push_back({{"group", wall.group},
                     {"material", space.model.materials[fit.material].group},
                     {"poles", 2 * fit.reflection.pairs.size()},
                     {"fitted_to", fit.top},
                     {"largest_error", comparison.largest_error()},
                     {"rows", rows}});
  }
  return walls;
}

void print_impedance_wall(const Json& wall) {
  constexpr std::size_t columns = 9;
  const Json& rows = wall["rows"];
  const bool bands = !rows.empty() && rows[0].contains("table");
  print_line(fmt::format(
      "{:<14}{} in {}: passive, with {} poles; R is within {:.1e} up to {:.4g} Hz. Its random-incidence "
      "absorption:",
      "Impedance", wall["group"].get<std::string>(), wall["material"].get<std::string>(),
      wall["poles"].dump(), wall["largest_error"].get<double>(), wall["fitted_to"].get<double>()));
  for (const auto& [label, key] : {std::pair("Hz", "frequency"),
                                   {"table", "table"},
                                   {"target", "target_absorption"},
                                   {"fit", "fit_absorption"}}) {
    if (!bands && key == std::string("table")) continue;
    std::string line = fmt::format("{:14}{:<7}", "", label);
    const std::size_t stride = bands ? 1 : rows.size() / columns + 1;
    for (std::size_t i = (rows.size() - 1) % stride; i < rows.size(); i += stride) {
      const double value = rows[i].value(key, 0.0);
      line += !rows[i].contains(key) ? "      -"
              : key == std::string("frequency")
                  ? fmt::format(" {:6.5g}", value < 100 ? std::round(10 * value) / 10 : std::round(value))
                  : fmt::format(" {:6.3f}", value);
    }
    print_line(line);
  }
}

Json media_fits(const std::vector<FitComparison>& comparisons) {
  Json all = Json::array();
  for (const FitComparison& found : comparisons) {
    Json& entry = all.emplace_back(Json{{"key", found.key},
                                        {"poles", found.poles},
                                        {"exact", found.is_exact},
                                        {"frequency", found.frequencies}});
    for (const FitComparison::Curve& curve : found.curves)
      entry[curve.name] = {{"unit", curve.unit},
                           {"target", curve.target},
                           {"fit", curve.fit},
                           {"largest_error", curve.error()}};
  }
  return all;
}

void print_media_fit(const FitComparison& found) {
  constexpr std::size_t columns = 7;
  const std::string poles = fmt::format("{} pole{}", found.poles, found.poles == 1 ? "" : "s");
  if (found.is_exact)
    return print_line(fmt::format("{:<14}{}: stepped exactly, with {}", "Loss", found.key, poles));
  std::vector<std::string> errors;
  errors.reserve(found.curves.size());
  for (const FitComparison::Curve& curve : found.curves)
    if (std::ranges::max(curve.target) > 0)
      errors.push_back(fmt::format("{} within {:.2g}%", curve.name, 100 * curve.error()));
  print_line(fmt::format("{:<14}{}: a passive fit with {}; {}", "Loss", found.key, poles, join(errors)));
  const auto row = [](const std::string& label, const std::vector<double>& values) {
    std::string line = fmt::format("{:14}{:<20}", "", label);
    for (std::size_t i = 0; i < columns; ++i)
      line += fmt::format(" {:10.5g}", values[i * (values.size() - 1) / (columns - 1)]);
    print_line(line);
  };
  row("Hz", found.frequencies);
  for (const FitComparison::Curve& curve : found.curves) {
    row(curve.unit == "1" ? curve.name : fmt::format("{} ({})", curve.name, curve.unit), curve.target);
    row("  fit", curve.fit);
  }
}

}  // namespace dgwave
