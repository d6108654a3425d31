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

struct GuideFace {
  Index face;            // behind the layer
  GuideGrowth growth{};  // its rate may be zero
};

/// `leak` is the mean over the guide's two surfaces of minus the logarithm of the reflection coefficient.
GuideGrowth growth_in(double leak, double crossing_time);

/// Of the faces behind one side, those of a guide. It is found along rays across the side's axis.
std::vector<GuideFace> find_guides(const Scene& scene, int side);

/// The cells from a face behind the layer straight inwards to its front.
std::vector<Index> column_before(const Scene& scene, int side, Index face);

}  // namespace dgwave
