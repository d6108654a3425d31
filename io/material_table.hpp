// Absorption coefficients as data sheets list them: a row for each material under a row of bands, or a column
// for each beside a column of bands.
#pragma once

#include <vector>

#include "core/files.hpp"
#include "room/absorption.hpp"

namespace dgwave {

constexpr std::size_t max_bands = 64;

struct NamedAbsorption {
  std::string name;  // empty if the table has one material, and no name for it
  room::Absorption bands;
};

/// Empty if the file is laid out otherwise.
std::vector<NamedAbsorption> read_material_table(std::string_view text, const Path& file,
                                                 const std::string& key);

/// `frequency` is as users write it, such as `125` or `1 kHz`. `place` starts a message.
void add_band(room::Absorption& table, std::string_view frequency, double absorption, const std::string& key,
              const std::string& place = "");

/// In Hz; zero if the text is no frequency.
double band_centre(std::string_view text);

}  // namespace dgwave
