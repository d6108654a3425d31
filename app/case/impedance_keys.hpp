// The keys of impedance walls.
#pragma once

#include "app/case/equation_keys.hpp"

namespace dgwave {

WallType impedance_wall();

/// If that entry of `boundaries` is a `default` with a table of many materials: a wall for each of them.
std::vector<Wall> walls_from_table(const Json& boundaries, const std::string& group);

Key absorption_factors_key();
void scale_absorption(const Json& given, std::vector<Wall>& walls);

}  // namespace dgwave
