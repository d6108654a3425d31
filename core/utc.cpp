#include "core/utc.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <regex>

#include "core/text.hpp"

namespace dgwave {

std::optional<double> utc_seconds(std::string_view text) {
  static const std::regex pattern(
      R"(^\D*(\d{4})[\s/-]+(\d\d?)[\s/-]+(\d\d?)[\sTt_]+(\d\d?)[\s:]+(\d\d?)[\s:]+(\d\d?(\.\d*)?)(\s|Z|z|$))");
  const std::string start(text.substr(0, 100));
  std::smatch found;
  if (!std::regex_search(start, found, pattern)) return std::nullopt;
  const auto part = [&](int number) { return std::stoi(found[number]); };
  const auto date = std::chrono::year(part(1)) / part(2) / part(3);
  if (!date.ok() || part(4) > 23 || part(5) > 59 || part(6) > 60) return std::nullopt;
  return 86400.0 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         3600 * part(4) + 60 * part(5) + parse_number(found.str(6)).value();
}

std::string utc_text(double seconds) {
  const double whole = std::floor(seconds + 5e-7);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(static_cast<std::time_t>(whole)),
                     std::lround(1e6 * (seconds - whole)));
}

}  // namespace dgwave
