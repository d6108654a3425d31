// Walls from users' tables.
#pragma once

#include "io/material_table.hpp"
#include "room/surface.hpp"

namespace dgwave {

struct NamedSurface {
  std::string name;  // may be empty
  room::Surface surface;
};

/// One of `frequency`, `real` and `imag`, or of `frequency` and `absorption`; or a table of materials.
std::vector<NamedSurface> read_surface_file(const Path& file, const std::string& key);

}  // namespace dgwave
