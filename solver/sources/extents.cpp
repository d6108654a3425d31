#include "solver/sources/extents.hpp"

#include "solver/element/quadrature.hpp"

namespace dgwave {

namespace {

/// With its added cells as its own, so that points are found in them.
Mesh with_added_cells(Mesh mesh) {
  std::ranges::fill(mesh.cell_numbers, 1);
  for (const Point& vertex : mesh.vertices) mesh.bounds.include(vertex);
  return mesh;
}

Extent continued(Extent extent, const Bounds& own, const Bounds& whole) {
  for (Point& edge : extent.edges) {
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(edge[axis]) < (1 - 1e-12) * norm(edge)) continue;
      const double margin = 1e-6 * own.extent()[axis];
      const auto [low, high] = std::minmax({extent.origin[axis], extent.origin[axis] + edge[axis]});
      extent.origin[axis] = low < own.min[axis] + margin ? whole.min[axis] : low;
      edge[axis] = (high > own.max[axis] - margin ? whole.max[axis] : high) - extent.origin[axis];
    }
  }
  return extent;
}

}  // namespace

void for_points_of(Extent extent, const Space& space, const std::string& key, const ExtentVisitor& visit) {
  constexpr double most_points = 2e7, most_grading = 8;
  const Mesh mesh = with_added_cells(space.mesh);
  const Locator locator(mesh);
  extent = continued(std::move(extent), space.mesh.bounds, mesh.bounds);
  double least = HUGE_VAL, most = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const Point centre = cell_centre(mesh, cell);
    if (norm(extent.nearest(centre) - centre) > norm(cell_bounds(mesh, cell).extent())) continue;
    double edge = HUGE_VAL;
    for (const auto& [from, to] : mesh.topology(cell).edges)
      edge = std::min(edge, norm(mesh.corner(cell, to) - mesh.corner(cell, from)));
    least = std::min(least, edge);
    most = std::max(most, edge);
  }
  const double panel = std::max(least, most / most_grading) / (extent.edges.size() == 1 ? 4 : 1.5);
  const LineRule rule = gauss_legendre(space.highest_order() + 1);
  double count = 1;
  for (const Point& edge : extent.edges)
    count *= std::ceil(norm(edge) / panel) * static_cast<double>(rule.points.size());
  if (count > most_points)
    refuse(key,
           "it crosses so many elements that it takes {:.2g} points; the limit is {:.0e}. Mesh it, and give "
           "`surface`.",
           count, most_points);
  const auto go_along = [&](const auto& again, std::size_t axis, const Point& start, double weight) -> void {
    if (axis == extent.edges.size()) {
      const std::vector<Location> touching = locator.locate(start);
      for (const Location& at : touching) visit(at, weight / static_cast<double>(touching.size()));
      return;
    }
    const Point& edge = extent.edges[axis];
    const int panels = std::max(1, static_cast<int>(std::ceil(norm(edge) / panel)));
    for (int i = 0; i < panels; ++i) {
      for (std::size_t k = 0; k < rule.points.size(); ++k)
        again(again, axis + 1, start + (i + rule.points[k]) / panels * edge,
              weight * norm(edge) * rule.weights[k] / panels);
    }
  };
  go_along(go_along, 0, extent.origin, 1);
}

}  // namespace dgwave
