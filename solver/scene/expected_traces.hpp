// What a case's receivers and monitors will record, as far as that can be told before it runs.
#pragma once

#include "solver/scene/scene.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

struct ExpectedTrace {
  enum class Kind : std::uint8_t {
    tone,
    signal,  // whose weak tones may lie far above the rest
    pulse,   // of initial fields, which starts in few elements
  };
  std::vector<SpectralLine> lines;
  double age;  // of its waves, in seconds
  Kind kind = Kind::tone;
};

/// The run's length; or one crossing, where nothing can turn a wave back.
double lifetime_of_waves(const Scene& scene, const std::vector<Drive>& drives);

/// Those that `accuracy` must get right.
std::vector<ExpectedTrace> expected_traces(const Scene& scene, const std::vector<Drive>& drives);

double rms_frequency(const std::vector<SpectralLine>& lines);

}  // namespace dgwave
