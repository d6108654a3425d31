// CMTSOLUTION, as the Global CMT project gives it and SPECFEM reads it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

/// In SI units.
struct CmtEvent {
  std::size_t line;                   // where it starts
  std::optional<double> origin_time;  // since 1970
  double time_shift = 0, half_duration = 0, latitude = 0, longitude = 0, depth = 0;
  std::array<double, 6> moment{};  // east, north and up: xx, yy, zz, xy, xz, yz
};

/// One or more. Refuses, under `key` and with its line, what is damaged.
std::vector<CmtEvent> read_cmt_file(const Path& file, const std::string& key);

}  // namespace dgwave
