// Tables of a material's refractive index, and the fits of media in results.h5.
#pragma once

#include "io/hdf5.hpp"
#include "solver/losses/comparison.hpp"

namespace dgwave {

/// By frequency, wavelength or photon energy, with n and k or the permittivity's two parts. Refuses, under
/// `key`, one that would give energy.
IndexTable read_index_table(const Path& file, const std::string& key);

void add_media_fits(const hdf5::Object& results, const std::vector<FitComparison>& comparisons);

}  // namespace dgwave
