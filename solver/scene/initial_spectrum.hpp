// The spectrum that initial fields give a trace, out to where a mesh's error depends on it.
#pragma once

#include "solver/scene/band.hpp"

namespace dgwave {

/// Unless the case says which frequencies it needs, it refuses fields that are too rough for its `accuracy`.
std::vector<SpectralLine> initial_spectrum(const Scene& scene, const InitialBand& band);

}  // namespace dgwave
