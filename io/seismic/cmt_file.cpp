#include "io/seismic/cmt_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/utc.hpp"
#include "io/seismic/lines.hpp"

namespace dgwave {
namespace {

constexpr std::size_t max_cmt_bytes = 500'000'000;
constexpr std::array cmt_labels{"time shift", "half duration", "latitude", "longitude", "depth", "Mrr",
                                "Mtt",        "Mpp",           "Mrt",      "Mrp",       "Mtp"};

/// Its place among those; -1 for the event's name, and nothing for another line.
std::optional<int> cmt_entry(std::string_view line) {
  std::string label = lower_case(trim(line.substr(0, std::min<std::size_t>(line.find_first_of(":="), 40))));
  std::ranges::replace(label, '_', ' ');
  if (label == "event name") return -1;
  if (label == "latorutm" || label == "longorutm") return label == "latorutm" ? 2 : 3;
  const auto* const found =
      std::ranges::find(cmt_labels, label, [](const char* each) { return lower_case(each); });
  return found != cmt_labels.end() ? std::optional<int>(found - cmt_labels.begin()) : std::nullopt;
}

std::size_t exponent_length(std::string_view word) {
  return word.size() - std::min(word.size(), word.find_first_of("eEdD"));
}

}  // namespace

std::vector<CmtEvent> read_cmt_file(const Path& file, const std::string& key) {
  LineReader lines(file, key, max_cmt_bytes);
  std::vector<CmtEvent> events;
  std::array<std::optional<double>, cmt_labels.size()> values;
  CmtEvent event{0, {}};
  std::size_t shortest_exponent = SIZE_MAX;
  const auto refuse_gap = [&] {
    lines.refuse_line(
        fmt::format("the event from line {} lacks `{}:`. The file may be cut short", event.line,
                    cmt_labels[std::find(values.begin(), values.end(), std::nullopt) - values.begin()]));
  };
  while (lines.next()) {
    const std::string_view line = lines.line();
    const std::optional<int> entry = cmt_entry(line);
    const bool has_begun = std::ranges::any_of(values, [](const auto& each) { return each.has_value(); });
    if (!entry) {
      if (has_begun) refuse_gap();
      if (const std::optional<double> time = utc_seconds(line)) event = {lines.number(), time};
      continue;
    }
    if (event.line == 0) event.line = lines.number();
    if (*entry < 0) continue;
    if (values[*entry]) refuse_gap();
    const std::string_view rest = trim(line.substr(std::min(line.size() - 1, line.find_first_of(":=")) + 1));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    const std::string_view more = trim(rest.substr(word.size()));
    const std::optional<double> value = fortran_number(word);
    if (!value || std::abs(*value) > 1e40 || (!more.empty() && more[0] != '#' && more[0] != '!'))
      lines.refuse_line(fmt::format("`{}:` must be followed by one number, not '{}'", cmt_labels[*entry],
                                    rest.substr(0, 40)));
    if (*entry == 1 && *value < 0) lines.refuse_line("the half duration is negative");
    if (*entry >= 5 && *value != 0) {
      if (lines.is_unended() && shortest_exponent != SIZE_MAX && exponent_length(word) < shortest_exponent &&
          std::abs(*value) < 1e10)
        lines.refuse_line(fmt::format("the file ends within '{}', so it may be cut short", word));
      shortest_exponent = std::min(shortest_exponent, exponent_length(word));
    }
    values[*entry] = value;
    if (!std::ranges::all_of(values, [](const auto& each) { return each.has_value(); })) continue;
    const auto given = [&](int number) { return values[number].value(); };
    // From dyne cm, and from up, south and east.
    const auto moment = [&](int number) { return 1e-7 * given(5 + number); };
    events.push_back({event.line,
                      event.origin_time,
                      given(0),
                      given(1),
                      given(2),
                      given(3),
                      1e3 * given(4),
                      {moment(2), moment(1), moment(0), -moment(5), moment(4), -moment(3)}});
    values = {};
    event = {0, {}};
  }
  if (event.line > 0) refuse_gap();
  if (events.empty())
    refuse(key, "{} holds no event: a CMTSOLUTION has lines such as `half duration:` and `Mrr:`.",
           file.string());
  return events;
}

}  // namespace dgwave
