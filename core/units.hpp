// Units as the headings of tables and the attributes of NetCDF files give them.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace dgwave {

struct Unit {
  double factor = 1;            // its value in SI units; angles are in degrees
  std::array<int, 5> powers{};  // of kg, m, s, A and the degree

  [[nodiscard]] bool measures_as(const Unit& other) const { return powers == other.powers; }
};

/// Such as `ms`, `km/s`, `kg m-3`, `g/cm^3`, `Pa.s/m` or `%`; nothing for what is no unit that dgwave knows.
/// Letter case matters only where it tells milli from mega.
std::optional<Unit> parse_unit(std::string_view text);

}  // namespace dgwave
