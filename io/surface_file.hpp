// Walls as data sheets and impedance tubes give them.
#pragma once

#include "core/files.hpp"
#include "room/surface.hpp"

namespace dgwave {

/// `frequency` is a number, perhaps with `k` or `Hz` after it. A refusal starts with `place`.
void add_band(room::Absorption& table, std::string_view frequency, double absorption, const std::string& key,
              const std::string& place = "");

/// A table of frequency, real and imag, or of frequency and absorption.
room::Surface read_surface_file(const Path& file, const std::string& key);

}  // namespace dgwave
