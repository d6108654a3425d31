// Chooses the PML from the case: its strength and shift, and for each side whether it lies inside the mesh,
// as `pml.thickness` asks, or in slabs of cells that are added outside.
#pragma once

#include "mesh/extrusion.hpp"
#include "solver/pml/profile.hpp"
#include "solver/scene/scene.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

struct SidePlan {
  /// Inside the mesh: the fastest wave comes back exp(-attenuation) times as strong.
  double attenuation = usual_attenuation;
  /// Outside it, from the mesh on. The first does not damp, nor do more before a guide that rings.
  std::vector<Slab> slabs{};
  /// Why it lies outside, as a clause.
  std::string reason{};
  /// The echo that its slabs are predicted to leave, over what is allowed.
  double excess = 0;
  /// `pml.damping`.
  double damping = 0;
};

struct PmlPlan {
  std::array<SidePlan, 6> sides;
  double shift = 0;              // per second; it is raised to what the rates need
  int order = 1;                 // of the elements that it is planned for
  double room_until = HUGE_VAL;  // the time, if a guide rings for longer than it has room

  [[nodiscard]] SlabThicknesses thicknesses() const {
    SlabThicknesses all;
    for (int side = 0; side < 6; ++side) {
      for (const Slab& slab : sides[side].slabs) all[side].push_back(slab.thickness);
    }
    return all;
  }
};

/// Refuses a mesh on which no layer would be right.
PmlPlan plan_pml(const Scene& scene, const Orders& orders, const std::vector<Drive>& drives);

}  // namespace dgwave
