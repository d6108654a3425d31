#include "solver/scene/orders.hpp"

#include <set>

#include "mesh/hexahedra.hpp"
#include "mesh/mortars.hpp"
#include "solver/scene/band.hpp"
#include "solver/scene/cell_sizes.hpp"
#include "solver/scene/lowering.hpp"

namespace dgwave {
namespace {

/// Two orders integrate a face whose normal or area varies differently, which could create energy. So such
/// neighbours take the higher, as do the pieces of a mortar. Refuses an order that a simplex cannot have.
void level_orders(const Mesh& mesh, Orders& orders) {
  std::vector<std::pair<Index, Index>> pairs;
  const auto is_uneven = [&](Index cell) {
    return mesh.is_curved(cell) ||
           (mesh.dim == 3 && mesh.shape(cell) == CellShape::hex && map_of(mesh, cell) != HexMap::brick);
  };
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (!is_uneven(cell)) continue;
    for (const Index face : mesh.faces_of(cell)) {
      const Index beyond = cell_of(mesh.neighbours[face]);
      if (beyond < cell && mesh.shape(beyond) == mesh.shape(cell) && is_uneven(beyond))
        pairs.emplace_back(cell, beyond);
    }
  }
  for (const auto& [whole, pieces] : mortars_of(mesh)) {
    for (const Index piece : pieces) pairs.emplace_back(cell_of(piece), cell_of(pieces.front()));
  }
  for (bool has_spread = true; has_spread;) {
    const Orders before = orders;
    // In both directions by turns, so that an order spreads far in each sweep.
    for (bool changed = true; std::exchange(changed, false); std::ranges::reverse(pairs)) {
      for (const auto& [one, other] : pairs) {
        changed = changed || orders[one] != orders[other];
        orders[one] = orders[other] = std::max(orders[one], orders[other]);
      }
    }
    mesh.distribution.update_ring(orders);
    has_spread = mesh.distribution.any(orders != before);
  }
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (orders[cell] <= highest_order(mesh.shape(cell))) continue;
    refuse("order",
           "triangles and tetrahedra take orders from 1 to {}, and {} is one. Lower its order, or use "
           "hexahedra.",
           max_simplex_order, describe_cell(mesh, cell));
  }
}

/// The cells around a source that need an order.
struct Surrounding {
  Point centre;
  double reach;
  int order;
};

/// From each one's cell, over the faces of cells within its reach.
void raise_orders_in(const Mesh& mesh, const Locator& locator, std::span<const Surrounding> all,
                     Orders& orders) {
  const Distribution& distribution = mesh.distribution;
  using Visit = std::array<Index, 2>;  // of a surrounding, to a cell
  std::vector<Visit> due;
  for (Index i = 0; i < all.size(); ++i) {
    const std::vector<Location> holding = locator.locate(all[i].centre);
    if (!holding.empty() && mesh.owns(holding.front().cell))
      due.push_back({i, static_cast<Index>(holding.front().cell)});
  }
  std::vector<std::set<Index>> seen(all.size());
  while (distribution.any(!due.empty())) {
    std::vector<std::vector<Visit>> going(distribution.ranks);
    while (!due.empty()) {
      const auto [i, cell] = due.back();
      due.pop_back();
      if (!seen[i].insert(cell).second) continue;
      if (!mesh.owns(cell)) {
        going[distribution.owners[cell]].push_back({i, distribution.number(cell)});
        continue;
      }
      orders[cell] = std::max(orders[cell], static_cast<std::uint8_t>(all[i].order));
      if (norm(cell_centre(mesh, cell) - all[i].centre) > all[i].reach) continue;
      for (const Index face : mesh.faces_of(cell)) {
        if (mesh.neighbours[face] != no_index) due.push_back({i, cell_of(mesh.neighbours[face])});
      }
    }
    for (const std::vector<Visit>& came : distribution.trade(std::move(going))) {
      for (const auto& [i, number] : came)
        due.push_back({i, static_cast<Index>(distribution.own_cell(number).value())});
    }
  }
}

/// Towards a simplex's corner a receiver errs several times more than usual, as by reciprocity does a lone
/// point source. That error comes from all the cells that meet there. Its factors are measured.
void raise_orders_at_corners(const Scene& scene, const SizeLimits& limits, const Locator& locator, int bulk,
                             Orders& orders) {
  const Mesh& mesh = scene.mesh;
  std::vector<Point> points = scene.model.receiver_points();
  scene.model.for_shots([&](const Shot& shot) {
    for (const Source& source : shot.sources) {
      if (source.emitters.size() == 1) points.push_back(source.emitters.front().position);
    }
  });
  std::vector<std::pair<std::array<double, 3>, double>> corners;  // each with the error over the usual
  for (const Point& point : points) {
    for (const auto& [cell, place] : locator.locate(point)) {
      const auto* nearest = std::ranges::max_element(place);
      if (mesh.shape(cell) == CellShape::hex || *nearest < 0.5 || !mesh.owns(cell)) continue;
      corners.emplace_back(mesh.corner(cell, static_cast<int>(nearest - place.begin())),
                           (mesh.dim == 2 ? 8 : 3) * std::pow(2 * *nearest - 1, 2));
    }
  }
  for (const auto& [corner, peak] : mesh.distribution.united(corners)) {
    for (const auto& [cell, place] : locator.locate(Point{corner})) {
      if (mesh.shape(cell) == CellShape::hex) continue;
      int order = bulk;
      while (order < max_simplex_order && peak * limits.excess(cell, order, size_of_cell(mesh, cell)) > 1)
        orders[cell] = std::max(orders[cell], static_cast<std::uint8_t>(++order));
    }
  }
}

/// [cell]: the lowest order that suits near fields, sharp edges and receivers.
Orders orders_near_points(const Scene& scene, const SizeLimits& limits, const std::vector<double>& sizes,
                          int bulk) {
  const Mesh& mesh = scene.mesh;
  const Locator locator(mesh);
  Orders orders(mesh.size(), 1);
  const auto raise = [&](std::size_t cell, int order) {
    orders[cell] = std::max(orders[cell], static_cast<std::uint8_t>(order));
  };
  const std::vector<double> their_sizes =
      limits.at_near_fields(locator, [&](std::size_t cell) { return sizes[cell]; });
  const std::vector<double> shapes = limits.at_near_fields(
      locator, [&](std::size_t cell) { return mesh.shape(cell) == CellShape::hex ? 1 : 0; });
  std::vector<Surrounding> surroundings;
  int at_receivers = bulk;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const SizeLimits::NearField& source = limits.near_fields()[i];
    const double size = their_sizes[i];
    if (size < 0.75 * limits.largest_at(source, limits.least_order())) continue;
    const bool hex = shapes[i] == 1;
    int order = hex ? 3 : limits.near_order(source);
    while (order < (hex ? 7 : 6) && size > (hex ? 1 : 1.2) * limits.largest_at(source, order)) ++order;
    // The singular part reaches a few elements. Low orders follow the near field only well beyond the nearest
    // receiver.
    surroundings.push_back(
        {source.position, std::min(1.6 * source.distance + size, (hex ? 12 : 8) * size), order});
    if (!hex && source.phase < 3) at_receivers = std::max(at_receivers, limits.near_order(source));
  }
  // Beside a small round body the fields vary as fast as its wall bends.
  std::vector<bool> is_at_bend(mesh.vertices.size());
  for (std::size_t cell = 0; cell < mesh.size() && scene.model.accuracy; ++cell) {
    for (const Index vertex : mesh.vertices_of(cell))
      is_at_bend[vertex] = is_at_bend[vertex] || mesh.is_curved(cell);
  }
  for (const Point& receiver : scene.model.receiver_points()) {
    for (const auto& [cell, place] : locator.locate(receiver)) {
      raise(cell, at_receivers);
      if (mesh.shape(cell) == CellShape::simplex &&
          std::ranges::any_of(mesh.vertices_of(cell), [&](Index vertex) { return is_at_bend[vertex]; }))
        surroundings.push_back(
            {receiver, sizes[cell], std::max(limits.least_order() + 2, limits.curved_order(cell))});
    }
  }
  constexpr std::size_t at_once = 256;
  for (std::size_t first = 0; first < surroundings.size(); first += at_once)
    raise_orders_in(mesh, locator,
                    std::span(surroundings).subspan(first, std::min(at_once, surroundings.size() - first)),
                    orders);
  for (const SharpEdge& edge : limits.edges()) {
    int order = 1;
    while (order < max_order && size_at(edge, mesh) > edge_slack * limits.largest_at(edge, order)) ++order;
    for (const Index cell : edge.cells) raise(cell, order);
  }
  if (scene.model.accuracy) raise_orders_at_corners(scene, limits, locator, bulk, orders);
  mesh.distribution.update_ring(orders);
  return orders;
}

}  // namespace

Orders given_orders(const Scene& scene, int pml_order) {
  const Mesh& mesh = scene.mesh;
  const std::vector<int> given = orders_by_label(scene.model, mesh);
  Orders orders(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const int own = given[mesh.cell_labels[cell]];
    orders[cell] = static_cast<std::uint8_t>(
        std::max(own > 0 ? own : scene.model.order,
                 mesh.is_added(cell) ? std::min(pml_order, highest_order(mesh.shape(cell))) : 1));
  }
  level_orders(mesh, orders);
  return orders;
}

Orders element_orders(const Scene& scene, const std::vector<Drive>& drives, int pml_order) {
  const Model& model = scene.model;
  const Mesh& mesh = scene.mesh;
  Orders orders = given_orders(scene, pml_order);
  const std::vector<int> given = orders_by_label(model, mesh);
  std::vector<bool> free(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) free[cell] = given[mesh.cell_labels[cell]] == 0;
  if ((!model.accuracy && !model.room) || !mesh.distribution.any(std::ranges::count(free, true) > 0))
    return orders;
  const SizeLimits limits(scene, drives);
  const std::vector<double> sizes = smoothed_sizes(mesh);
  const std::vector<bool> between = cells_between(scene, limits, sizes);

  // The bulk's order is the lowest at which every material meets the error on the whole.
  const auto mean_excess = [&](int order) {
    const auto excess = [&](std::size_t cell) { return limits.excess(cell, order, sizes[cell]); };
    double worst = mean_over(
        mesh, [&](std::size_t cell) { return free[cell] && between[cell]; }, excess);
    for (Index material = 0; material < model.materials.size(); ++material) {
      const auto counts = [&](std::size_t cell) {
        return free[cell] && scene.assignment.material(cell) == material;
      };
      worst = std::max(worst, mean_over(mesh, counts, excess));
    }
    return worst;
  };
  int bulk = model.accuracy ? limits.least_order() : model.order;
  while (bulk < (mesh.has_hexahedra() ? max_order : max_simplex_order) &&
         mean_excess(bulk) > (bulk < limits.design_order() ? 1
                              : model.accuracy             ? mesh_slack
                                                           : room_slack))
    ++bulk;
  const double top = model.room ? model.room->resolved_frequency() : 0;
  const auto carries = [&](std::size_t cell, int order) {
    return typical_edge(mesh, cell) * top <=
           resolving_edge(mesh.shape(cell), order, scene.medium(cell).slowest());
  };
  for (std::size_t cell = 0; cell < mesh.size() && top > 0; ++cell) {
    while (free[cell] && !mesh.is_added(cell) && bulk < cheapest_room_order && !carries(cell, bulk)) ++bulk;
  }

  bulk = static_cast<int>(mesh.distribution.max(bulk));
  OrderRange range{orders, orders};
  const Orders near = orders_near_points(scene, limits, sizes, bulk);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (!free[cell]) continue;
    // A hexahedron's collocation aliases where its bends are nearly of its own order.
    const int least = !mesh.is_curved(cell)
                          ? limits.least_order()
                          : std::max(limits.curved_order(cell),
                                     mesh.shape(cell) == CellShape::hex ? mesh.curvature.order + 2 : 0);
    int needed =
        std::max(int{near[cell]}, mesh.is_added(cell) || scene.pml.sides_of(cell) != 0 ? pml_order : 1);
    while (scene.media.jump_in(cell) != nullptr && needed < highest_order(mesh.shape(cell)) &&
           needed < limits.design_order() && sizes[cell] > limits.largest_for_medium(cell, needed))
      ++needed;
    // A mean over the material would hide its slow places, where waves also gather.
    while (model.accuracy && scene.media.is_graded(cell) && !mesh.is_added(cell) &&
           needed < limits.design_order() && limits.excess(cell, needed, sizes[cell]) > 1)
      ++needed;
    const int usual =
        std::min(highest_order(mesh.shape(cell)),
                 mesh.is_added(cell) ? needed : std::max({bulk, needed, model.accuracy ? least : 1}));
    range.highest[cell] = static_cast<std::uint8_t>(usual);
    range.lowest[cell] = static_cast<std::uint8_t>(std::min(usual, std::max(needed, least)));
  }
  double volume = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    volume += between[cell] && mesh.owns(cell) && !mesh.is_added(cell) && scene.pml.sides_of(cell) == 0
                  ? straight_geometry(mesh, cell).measure
                  : 0;
  orders = cheapest_orders(scene, range, mesh.distribution.sum(volume), [&](std::size_t cell, int order) {
    if (order == range.highest[cell]) return limits.excess(cell, order, sizes[cell]);
    // A curved cell spends about one order on its shape.
    return carries(cell, order) ? limits.excess(cell, mesh.is_curved(cell) ? order - 1 : order, sizes[cell])
                                : HUGE_VAL;
  });
  level_orders(mesh, orders);
  return orders;
}

Orders point_degrees(const Scene& scene, const std::vector<Drive>& drives, Orders orders) {
  const Mesh& mesh = scene.mesh;
  if (!scene.model.accuracy || !mesh.has_hexahedra() || drives.empty()) return orders;
  const SizeLimits limits(scene, drives);
  if (limits.near_fields().empty()) return orders;
  std::vector<bool> is_at_edge(mesh.size());
  for (const SharpEdge& edge : limits.edges()) {
    for (const Index cell : edge.cells) is_at_edge[cell] = true;
  }
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.shape(cell) == CellShape::hex && orders[cell] >= 4 && !is_at_edge[cell] &&
        !mesh.is_curved(cell) && !scene.media.is_graded(cell) && limits.follows_waves(cell, orders[cell] - 2))
      orders[cell] -= 2;
  }
  return orders;
}

}  // namespace dgwave
