// A checkpoint of commit 1323a6c does not hold its layer, so that is chosen again as it was then. This stays
// for as long as such checkpoints must resume.
#include "solver/pml/coefficients.hpp"

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// Whether waves in a cell can run out of the mesh along an axis.
bool is_open_along(const Scene& scene, Index cell, int axis) {
  if ((scene.pml.sides_of(cell) >> 2 * axis & 3) != 0) return true;
  for (int face = 0; face < scene.mesh.face_count(cell); ++face) {
    const Index wall = scene.assignment.wall(link_to(cell, face));
    if (wall == no_index ? !scene.mesh.is_periodic(link_to(cell, face))
                         : scene.model.walls[wall].exterior != Exterior::matched)
      continue;
    const Point inward = cell_geometry(scene.mesh, cell).gradients[face];
    if (std::abs(inward[axis]) > 0.7 * norm(inward)) return true;
  }
  return false;
}

/// Whether some solid among a side's cells is held between surfaces that reflect well.
bool has_plate(const Scene& scene, int side, const std::vector<Index>& cells) {
  constexpr double harmless_contrast = 2.5;
  for (int axis = 0; axis < scene.mesh.dim; ++axis) {
    if (axis == side / 2) continue;
    Bounds all, open;  // of the solids' impedance for shear
    for (const Index cell : cells) {
      const Medium& medium = scene.medium(cell);
      if (medium.is_fluid()) continue;
      const Point impedance{medium.inertia * medium.speeds.back(), 0, 0};
      all.include(impedance);
      if (is_open_along(scene, cell, axis)) open.include(impedance);
    }
    if (all.min[0] < open.min[0] / harmless_contrast || all.max[0] > open.max[0] * harmless_contrast)
      return true;
  }
  return false;
}

}  // namespace

PmlPlan plan_of_unrecorded_pml(const Scene& scene) {
  PmlPlan plan;
  for (int side = 0; side < 6 && scene.model.equation == Equation::elastic; ++side) {
    const auto cells = numbers_where<Index>(
        scene.mesh.size(), [&](Index cell) { return (scene.pml.sides_of(cell) >> side & 1) != 0; });
    plan.sides[side].damping =
        scene.model.pml.value().damping.value_or(has_plate(scene, side, cells) ? 0.08 : 0);
  }
  return plan;
}

}  // namespace dgwave
