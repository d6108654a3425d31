#include "solver/arrangement.hpp"

#include "mesh/extrusion.hpp"
#include "solver/layer_obstacles.hpp"

namespace dgwave {
namespace {

LayerPlan plan_on(const Model& model, const Mesh& mesh, const std::vector<Point>& periods,
                  const std::vector<Drive>& drives) {
  const Layer layer(model, mesh, periods);
  const Assignment assignment(model, mesh, layer);
  require_box(model, mesh, layer, assignment);
  std::vector<Warning> given_later;
  assignment.require_whole(Locator(mesh), given_later);
  const Media media(model, mesh, assignment, layer);
  return plan_layer({model, mesh, layer, assignment, media}, drives);
}

void add_slabs(const Model& model, const LayerPlan& plan, Mesh& mesh) {
  SlabThicknesses thicknesses;
  for (int side = 0; side < 6; ++side) {
    for (const Slab& slab : plan.sides[side].slabs) thicknesses[side].push_back(slab.thickness);
  }
  if (thicknesses == SlabThicknesses{}) return;
  mesh = extruded(mesh, thicknesses);
  join_periods(model, mesh);
}

}  // namespace

Arrangement arrange(const Model& model, Mesh& mesh, const std::vector<Drive>& drives, bool resumed) {
  Arrangement arrangement{join_periods(model, mesh), {}};
  if (model.pml && !resumed) {
    arrangement.layer = plan_on(model, mesh, arrangement.periods, drives);
    add_slabs(model, arrangement.layer, mesh);
  }
  const Layer layer(model, mesh, arrangement.periods);
  const Assignment assignment(model, mesh, layer);
  // Cells that are stepped together then lie together.
  std::vector<int> ranks(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const bool graded = static_cast<bool>(model.materials[assignment.material(cell)].varying);
    ranks[cell] = 4 * (mesh.is_curved(cell) ? 2 : graded ? 1 : 0) + axes_of(layer.sides_of(cell));
  }
  sort_cells(mesh, ranks);
  return arrangement;
}

}  // namespace dgwave
