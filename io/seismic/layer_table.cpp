#include "io/seismic/layer_table.hpp"

#include <regex>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/table.hpp"

namespace dgwave {

std::vector<FlatLayer> read_layer_table(const Path& file, const std::string& key, bool needs_vs) {
  const std::string text = read_table_text(file, key);
  const Column top{{"depth", "top", "top_depth"}, true, "m"},
      thickness{{"thickness", "h", "thick"}, true, "m"};
  const bool by_depth = has_column(text, top);
  const std::string start = lower_case(text.substr(0, 2000));
  static const std::regex bare_depths(
      R"x(\b(depth|top|thickness|thick|h)"?\s*[,;\s]\s*"?(vp|vs|rho|density)\b)x"),
      row_of_units(R"(\n[\s"(\[]*k?m\b)");
  if (start.find("km") != std::string::npos && std::regex_search(start, bare_depths) &&
      !std::regex_search(start, row_of_units))
    refuse(key,
           "{} has speeds in km/s, but no unit for its depths. Head their column like `depth (km)` or "
           "`thickness (m)`.",
           file.string());
  TableForm form{
      {by_depth ? top : thickness, {{"vp", "speed"}, true, "m/s"}, {{"density", "rho"}, true, "kg/m³"}},
      1000};
  form.derived = {"layer", "thickness", "bottom"};
  std::vector<double FlatLayer::*> members{&FlatLayer::depth, &FlatLayer::vp, &FlatLayer::density};
  for (const auto& [column, member] : {std::pair(Column{{"vs"}, true, "m/s"}, &FlatLayer::vs),
                                       {{{"qp"}}, &FlatLayer::qp},
                                       {{{"qs"}}, &FlatLayer::qs}}) {
    if (!has_column(text, column) && !(needs_vs && member == &FlatLayer::vs)) continue;
    form.columns.push_back(column);
    members.push_back(member);
  }
  std::vector<FlatLayer> layers;
  double reached = 0;
  read_table(text, file, key, form, [&](const TableRow& row) {
    const auto refuse_row = [&](const char* fault) {
      refuse(key, "{}:{}: {}.", file.string(), row.line, fault);
    };
    FlatLayer layer{};
    for (std::size_t i = 0; i < members.size(); ++i) layer.*members[i] = row.numbers[i];
    if (!by_depth) layer.depth = std::exchange(reached, reached + layer.depth);
    if (layer.vp < 20 || layer.density < 20 || (layer.vs != 0 && layer.vs < 10) || layer.qp < 0 ||
        layer.qs < 0)
      refuse_row(
          "a value is too small. Values are in m, m/s and kg/m³ unless their heading names a unit, as in "
          "`depth (km)`, `vp (km/s)` and `density (g/cm3)`");
    if (layer.vs >= 0.866 * layer.vp) refuse_row("vs must be below 0.866 vp");
    if (!layers.empty() && layer.depth <= layers.back().depth)
      refuse_row(
          "this layer's top is not below the last one's. Give one row for each layer, from the top down");
    layers.push_back(layer);
  });
  if (layers.front().depth > 0)
    refuse(key,
           "the first layer of {} starts {:g} m down. `depth` is that of a layer's top; or give its "
           "`thickness`.",
           file.string(), layers.front().depth);
  return layers;
}

}  // namespace dgwave
