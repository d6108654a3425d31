// Dates and times, as seconds since 1970 in UTC.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dgwave {

/// From the first six numbers of a text that has a year, month, day, hour, minute and
/// second.
std::optional<double> utc_seconds(std::string_view text);

/// ISO 8601, to the microsecond.
std::string utc_text(double seconds);

}  // namespace dgwave
