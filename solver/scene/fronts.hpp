// Initial fields send out sharp fronts from where they do not fit a wall, an interface or a periodic pair.
#pragma once

#include "solver/scene/band.hpp"

namespace dgwave {

struct Front {
  int order;            // of the derivative that jumps across it
  double strength = 0;  // the square of that jump, over the integral in time of a trace's square
  Point start{};

  /// The share of a trace's energy that it holds above a frequency, if that is above the band.
  [[nodiscard]] double share_above(double frequency) const;
};

/// The strongest of each order that matters. The mesh must be whole.
std::array<Front, 3> strongest_fronts(const Scene& scene, const InitialBand& band);

}  // namespace dgwave
