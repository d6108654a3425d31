#include "core/units.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <regex>
#include <vector>

#include "core/text.hpp"

namespace dgwave {
namespace {

/// By the ways to write them, in lower case.
const std::map<std::string, Unit>& plain_units() {
  static const std::map<std::string, Unit> all = [] {
    const std::vector<std::pair<std::vector<const char*>, Unit>> rows{
        {{"1", "fraction", "counts", "au", "arb", "normalized", "normalised"}, {}},
        {{"%", "percent"}, {0.01}},
        {{"g", "gm", "gram"}, {1e-3, {1}}},
        {{"m", "meter", "metre"}, {1, {0, 1}}},
        {{"ft", "foot", "feet"}, {0.3048, {0, 1}}},
        {{"in", "inch", "inches"}, {0.0254, {0, 1}}},
        {{"l", "liter", "litre"}, {1e-3, {0, 3}}},
        {{"cc"}, {1e-6, {0, 3}}},
        {{"s", "sec", "second"}, {1, {0, 0, 1}}},
        {{"min", "minute"}, {60, {0, 0, 1}}},
        {{"h", "hour"}, {3600, {0, 0, 1}}},
        {{"hz", "hertz"}, {1, {0, 0, -1}}},
        {{"n", "newton"}, {1, {1, 1, -2}}},
        {{"dyn", "dyne"}, {1e-5, {1, 1, -2}}},
        {{"nm"}, {1e-9, {0, 1}}},
        {{"pa", "pascal"}, {1, {1, -1, -2}}},
        {{"bar"}, {1e5, {1, -1, -2}}},
        {{"rayl"}, {1, {1, -2, -1}}},
        {{"a", "ampere"}, {1, {0, 0, 0, 1}}},
        {{"v", "volt"}, {1, {1, 2, -3, -1}}},
        {{"ev", "electronvolt"}, {1.602176634e-19, {1, 2, -2}}},
        {{"micron"}, {1e-6, {0, 1}}},
        {{"å", "Å", "angstrom"}, {1e-10, {0, 1}}},
        {{"siemens"}, {1, {-1, -2, 3, 2}}},
        {{"deg", "degree", "°"}, {1, {0, 0, 0, 0, 1}}},
        {{"rad", "radian"}, {180 / std::numbers::pi, {0, 0, 0, 0, 1}}}};
    std::map<std::string, Unit> units;
    for (const auto& [names, unit] : rows) {
      for (const std::string name : names) {
        units[name] = unit;
        if (name.size() > 2) units.try_emplace(name + 's', unit);
      }
    }
    return units;
  }();
  return all;
}

std::optional<Unit> prefixed_unit(const std::string& word) {
  static const std::vector<std::pair<std::string_view, double>> prefixes{
      {"", 1},        {"f", 1e-15},    {"p", 1e-12}, {"pico", 1e-12}, {"n", 1e-9},
      {"nano", 1e-9}, {"u", 1e-6},     {"µ", 1e-6},  {"μ", 1e-6},     {"micro", 1e-6},
      {"m", 1e-3},    {"milli", 1e-3}, {"c", 1e-2},  {"centi", 1e-2}, {"k", 1e3},
      {"kilo", 1e3},  {"mega", 1e6},   {"g", 1e9},   {"giga", 1e9},   {"t", 1e12}};
  const std::string lower = lower_case(word);
  for (const auto& [prefix, factor] : prefixes) {
    const auto found =
        lower.starts_with(prefix) ? plain_units().find(lower.substr(prefix.size())) : plain_units().end();
    if (found == plain_units().end() || (!prefix.empty() && found->second.measures_as({}))) continue;
    // Nobody means megametres or megaseconds, nor millihertz unless they say so exactly.
    const bool mega = prefix == "m" &&
                      (found->first == "hz" ? word != "mHz" : word[0] == 'M' && found->second.powers[0] != 0);
    return Unit{found->second.factor * (mega ? 1e6 : factor), found->second.powers};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Unit> parse_unit(std::string_view text) {
  if (text.size() > 60) return std::nullopt;
  static const std::vector<std::pair<std::regex, const char*>> spellings{
      {std::regex(R"(^\s*(a\.u\.?|arb\.?( units?)?|-)\s*$)", std::regex::icase), "1"},
      // A lone S over a length is the siemens.
      {std::regex(R"(^\s*(m?)S(?=\s*(/\s*c?m|[ .]c?m\^?-1)\s*$))"), "$1siemens"},
      {std::regex(R"(\bNm\b)"), "N m"},
      {std::regex(R"(\b(Pa|N)s\b)"), "$1 s"},
      {std::regex(R"(\bper\b)"), "/"},
      {std::regex(R"(\*\*|\^)"), ""},
      {std::regex("⁻"), "-"},
      {std::regex("¹"), "1"},
      {std::regex("²"), "2"},
      {std::regex("³"), "3"},
      {std::regex("·|⋅|[.*_]|-(?!\\d)"), " "}};
  std::string rest(text);
  for (const auto& [pattern, plain] : spellings) rest = std::regex_replace(rest, pattern, plain);
  static const std::regex term(R"(^[\s()]*(/?)\s*(\(?)\s*(1|[^\s\d/()+-]+)(-?\d)?\s*(\)?))");
  Unit unit;
  bool in_divisor = false;
  for (std::smatch found; !trim(rest).empty(); rest = found.suffix()) {
    const std::optional<Unit> own =
        std::regex_search(rest, found, term) ? prefixed_unit(found[3]) : std::nullopt;
    if (!own || (found[3] == "1" && found[4].matched)) return std::nullopt;
    const bool divides = in_divisor || found.length(1) > 0;
    in_divisor = divides && (in_divisor || found.length(2) > 0) && found.length(5) == 0;
    const int power = (divides ? -1 : 1) * (found[4].matched ? std::stoi(found[4]) : 1);
    unit.factor *= std::pow(own->factor, power);
    for (std::size_t i = 0; i < unit.powers.size(); ++i) unit.powers[i] += power * own->powers[i];
  }
  return unit;
}

}  // namespace dgwave
