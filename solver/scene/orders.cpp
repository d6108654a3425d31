#include "solver/scene/orders.hpp"

namespace dgwave {
namespace {

/// Two orders integrate a curved face differently, which could create energy. So curved neighbours take the
/// higher.
void level_curved_cells(const Mesh& mesh, Orders& orders) {
  std::vector<Index> raised;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.is_curved(cell)) raised.push_back(cell);
  }
  while (!raised.empty()) {
    const Index cell = raised.back();
    raised.pop_back();
    for (const Index face : mesh.faces_of(cell)) {
      const Index beyond = cell_of(mesh.neighbours[face]);
      if (mesh.neighbours[face] == no_index || !mesh.is_curved(beyond) || orders[beyond] >= orders[cell])
        continue;
      orders[beyond] = orders[cell];
      raised.push_back(beyond);
    }
  }
}

}  // namespace

Orders element_orders(const Scene& scene, int pml_order) {
  const Mesh& mesh = scene.mesh;
  const std::vector<int> given = orders_by_label(scene.model, mesh);
  Orders orders(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const int own = given[mesh.cell_labels[cell]];
    orders[cell] = static_cast<std::uint8_t>(
        std::max(own > 0 ? own : scene.model.order, mesh.is_added(cell) ? pml_order : 1));
  }
  level_curved_cells(mesh, orders);
  return orders;
}

}  // namespace dgwave
