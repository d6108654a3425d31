// The spectrum that initial fields give a trace, out to where a mesh's error depends on it.
#pragma once

#include "solver/scene/band.hpp"

namespace dgwave {

struct InitialSpectrum {
  std::vector<SpectralLine> lines;  // of a trace
  std::vector<SpectralLine> own;    // of the fields themselves, without what they set off
};

/// Refuses fields that are too rough for the case's `accuracy`. Fronts count only up to a frequency that is
/// `asked` for.
InitialSpectrum initial_spectrum(const Scene& scene, const InitialBand& band, std::optional<double> asked);

}  // namespace dgwave
