// Plates and soft layers that run into the PML.
//
// Between two surfaces that reflect well, a solid has waves that a PML amplifies: those whose energy travels
// against their phase, and their evanescent kin. So does a metal guide that is partly filled with a strong
// dielectric. A larger shift turns the layer's stretch less far from the real axis, which leaves few of them.
// Those grow at most by a constant over the time that a wave takes to cross the guide, and plain damping at
// that rate, in the guide alone, outweighs it.
#pragma once

#include "solver/pml/profile.hpp"
#include "solver/scene/scene.hpp"

namespace dgwave {

struct Guide {
  GuideGrowth growth{};  // its rate may be zero
  /// The mean over its two surfaces of minus the logarithm of the reflection coefficient.
  double leak = HUGE_VAL;
  double crossing_time = 0;   // of an S wave
  double bending = HUGE_VAL;  // as in Ringing

  /// Takes the worse of each.
  void include(const Guide& other);
};

struct GuideFace {
  Index face;  // behind the layer
  Guide guide{};
};

GuideGrowth growth_in(double leak, double crossing_time);

/// Of the faces behind one side, those of a guide. It is found along rays across the side's axis.
std::vector<GuideFace> find_guides(const Scene& scene, int side);

/// The cells from a face behind the layer straight inwards to its front.
std::vector<Index> column_before(const Scene& scene, int side, Index face);

}  // namespace dgwave
