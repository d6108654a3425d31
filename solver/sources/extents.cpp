#include "solver/sources/extents.hpp"

#include "solver/element/quadrature.hpp"

namespace dgwave {

void for_points_of(const Extent& extent, const Space& space, const std::string& key,
                   const std::function<void(const Point&, double)>& visit) {
  constexpr double most_points = 2e7, most_grading = 8;
  const Mesh& mesh = space.mesh;
  double least = HUGE_VAL, most = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const double edge = mean_edge(mesh, cell);
    const Point centre = cell_centre(mesh, cell);
    if (norm(extent.nearest(centre) - centre) > edge) continue;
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
      if (!space.locator.locate(start).empty()) visit(start, weight);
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
