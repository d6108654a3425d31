// A checkpoint of commit 1323a6c does not hold its layer, so that is chosen again as it was then. This stays
// for as long as such checkpoints must resume.
#include "solver/discretisation.hpp"
#include "solver/pml/coefficients.hpp"

namespace dgwave {
namespace {

/// Whether waves in a cell can run out of the mesh along an axis.
bool is_open_along(const Discretisation& d, Index cell, int axis) {
  if ((d.pml.sides_of(cell) >> 2 * axis & 3) != 0) return true;
  for (int face = 0; face <= d.mesh.dim; ++face) {
    const Index wall = d.assignment.wall(link_to(cell, face));
    if (wall == no_index ? !d.mesh.is_periodic(link_to(cell, face))
                         : d.model.walls[wall].exterior != Exterior::matched)
      continue;
    const Point inward = gradient_of(d.problem.op, cell, face);
    if (std::abs(inward[axis]) > 0.7 * norm(inward)) return true;
  }
  return false;
}

/// Whether some solid among a side's cells is held between surfaces that reflect well.
bool has_plate(const Discretisation& d, int side, const std::vector<Index>& cells) {
  constexpr double harmless_contrast = 2.5;
  for (int axis = 0; axis < d.mesh.dim; ++axis) {
    if (axis == side / 2) continue;
    Bounds all, open;  // of the solids' impedance for shear
    for (const Index cell : cells) {
      const Medium& medium = d.medium(cell);
      if (medium.is_fluid()) continue;
      const Point impedance{medium.inertia * medium.speeds.back(), 0, 0};
      all.include(impedance);
      if (is_open_along(d, cell, axis)) open.include(impedance);
    }
    if (all.min[0] < open.min[0] / harmless_contrast || all.max[0] > open.max[0] * harmless_contrast)
      return true;
  }
  return false;
}

}  // namespace

PmlPlan plan_of_unrecorded_pml(const Discretisation& d) {
  PmlPlan plan;
  for (int side = 0; side < 6 && d.model.equation == Equation::elastic; ++side) {
    std::vector<Index> cells;
    for (Index cell = 0; cell < d.mesh.size(); ++cell) {
      if ((d.pml.sides_of(cell) >> side & 1) != 0) cells.push_back(cell);
    }
    plan.sides[side].damping = d.model.pml.value().damping.value_or(has_plate(d, side, cells) ? 0.08 : 0);
  }
  return plan;
}

}  // namespace dgwave
