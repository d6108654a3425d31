// SCEC's Standard Rupture Format, versions 1.0 and 2.0.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

/// In SI units and degrees.
struct SrfPoint {
  std::size_t line;
  double longitude, latitude, depth, strike, dip, area, start, interval;
  double rigidity;  // 0 if the file gives none
  double rake;
  /// Of slip along the rake, at a right angle to that within the fault, and of opening.
  std::array<std::vector<double>, 3> rates{};
};

/// Refuses, under `key` and with its line, what is damaged.
void read_srf_file(const Path& file, const std::string& key, const std::function<void(const SrfPoint&)>& use);

}  // namespace dgwave
