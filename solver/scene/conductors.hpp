// Regions that waves hardly enter. Their surface impedance stands for them, as for a wall of `type: metal`.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

struct Conductor {
  double thickness = 0;  // as a plate's with its volume and surface
  /// How far fields reach into it, at the low end of the band and in its middle.
  double deepest = HUGE_VAL, depth = HUGE_VAL;
  /// Whether nothing passes through it, and waves enter it head-on from any neighbour that is not the same.
  bool is_mirror = false;

  /// Whether its curvature hardly changes its loss, too.
  [[nodiscard]] bool is_opaque() const { return is_mirror && depth < 0.03 * thickness; }
};

/// By material, in the scene's band. Those that `is_resolved` names are no mirrors.
std::vector<Conductor> find_conductors(const Scene& scene, const std::vector<bool>& is_resolved = {});

/// By material: what the release of format_version 1 took for perfect conductors, in a run of that
/// `duration`. Its checkpoints do not say.
std::vector<bool> unrecorded_perfect_conductors(const Scene& scene, double duration);

}  // namespace dgwave
