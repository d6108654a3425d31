#include "mesh/soup/cutting.hpp"

#include "core/lists.hpp"

namespace dgwave {
namespace {

/// The part of a plane that lies below all of some others.
struct Cut {
  Plane plane;
  Bounds bounds;
  std::vector<Plane> sides{};

  void add_side(const Point& outward, const Point& point, double margin) {
    sides.push_back({outward, dot(outward, point) + margin});
  }
};

class Cutter {
 public:
  Cutter(SimplexMesh& mesh, const BackgroundGrid& grid, double rounding)
      : mesh_(mesh), grid_(grid), rounding_(rounding), by_grid_cell_(grid.cells()) {
    enter_new_cells();
  }

  /// Splits the edges that cross the plane, in each cell that the cut meets.
  void apply(const Cut& cut) {
    std::vector<Simplex> edges;
    for (const Index grid_cell : grid_.cells_near(cut.bounds, cut.plane)) {
      for (const Index cell : by_grid_cell_[grid_cell])
        add_crossed_edges(mesh_.cells[cell].corners, cut, edges);
    }
    // The longest first, which leaves the best shapes.
    std::vector<std::pair<float, Simplex>> ranked;
    ranked.reserve(edges.size());
    for (const Simplex& edge : edges) ranked.emplace_back(-norm(at(edge[0]) - at(edge[1])), edge);
    std::ranges::sort(ranked);
    ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
    for (const auto& [length, edge] : ranked) {
      const double from = cut.plane.height(at(edge[0])), to = cut.plane.height(at(edge[1]));
      mesh_.split(edge, from / (from - to));
    }
    enter_new_cells();
  }

 private:
  [[nodiscard]] const Point& at(Index vertex) const { return mesh_.vertices[vertex].at; }

  void enter_new_cells() {
    for (; entered_ < mesh_.cells.size(); ++entered_)
      by_grid_cell_[mesh_.cells[entered_].tag].push_back(entered_);
  }

  void add_crossed_edges(const Simplex& cell, const Cut& cut, std::vector<Simplex>& edges) const {
    std::array<double, 4> heights{};
    for (int i = 0; i <= mesh_.dim; ++i) heights[i] = cut.plane.height(at(cell[i]));
    if (std::ranges::max(heights) <= rounding_ || std::ranges::min(heights) >= -rounding_) return;
    const std::size_t before = edges.size();
    std::array<Point, 6> section{};
    std::size_t count = 0;
    for (int a = 0; a <= mesh_.dim; ++a) {
      if (std::abs(heights[a]) <= rounding_) section[count++] = at(cell[a]);
      for (int b = 0; b <= mesh_.dim; ++b) {
        if (heights[a] <= rounding_ || heights[b] >= -rounding_) continue;
        section[count++] = at(cell[a]) + heights[a] / (heights[a] - heights[b]) * (at(cell[b]) - at(cell[a]));
        edges.push_back(simplex_of(std::min(cell[a], cell[b]), std::max(cell[a], cell[b])));
      }
    }
    if (!meets(std::span(section).first(count), cut)) edges.resize(before);
  }

  /// By clipping the section's hull, of which it keeps all points between two of its own.
  static bool meets(std::span<const Point> section, const Cut& cut) {
    const Bounds bounds = Bounds::of(section);
    if (!bounds.meets(cut.bounds)) return false;
    std::vector<Point> loop(section.begin(), section.end()), kept;
    if (loop.size() == 4) std::swap(loop[2], loop[3]);
    for (const Plane& side : cut.sides) {
      kept.clear();
      for (std::size_t i = 0; i < loop.size(); ++i) {
        const Point &from = loop[i], &to = loop[(i + 1) % loop.size()];
        const double here = side.height(from), next = side.height(to);
        if (here <= 0) kept.push_back(from);
        if ((here <= 0) != (next <= 0)) kept.push_back(from + here / (here - next) * (to - from));
      }
      if (kept.empty()) return false;
      loop.swap(kept);
    }
    return true;
  }

  SimplexMesh& mesh_;
  const BackgroundGrid& grid_;
  double rounding_;
  std::vector<std::vector<Index>> by_grid_cell_;
  Index entered_ = 0;
};

Cut cut_of_facet(const FlatSoup& soup, const Outlines& outlines, Index facet,
                 const CutTolerances& tolerances) {
  Cut cut{soup.planes[soup.details[facet].plane], soup.facets[facet].bounds(tolerances.gap)};
  for (int corner = 0; corner < soup.dim; ++corner) {
    const auto [edge, outward] = side_of(soup, facet, corner);
    cut.add_side(outward, edge.corners[0], outlines.reaches[facet][corner] - tolerances.rounding / 4);
  }
  return cut;
}

Cut cut_of_border(const FlatSoup& soup, const Facet& edge, Index facet, const CutTolerances& tolerances) {
  Cut cut{soup.planes[edge.label], edge.bounds(tolerances.gap)};
  const Point normal = soup.planes[soup.details[facet].plane].normal,
              along = edge.corners[1] - edge.corners[0];
  for (int end = 0; end < 2; ++end) {
    cut.add_side((2 * end - 1) * normal, edge.corners[0], 2 * tolerances.rounding);
    if (soup.dim == 3)
      cut.add_side((2 * end - 1) / norm(along) * along, edge.corners[end], -tolerances.rounding);
  }
  return cut;
}

/// The facet that a face lies on, or whose gap it closes; or no_index.
Index facet_under(const SimplexMesh& mesh, const Simplex& face, const FlatSoup& soup, const FacetTree& tree,
                  const Outlines& outlines, const CutTolerances& tolerances) {
  const Point centre = mesh.centre(face);
  FacetTree::Nearest best{tolerances.gap};
  Point outward{};
  double reach = 0;
  for (const Index facet : tree.within(centre, tolerances.gap)) {
    const Plane& plane = soup.planes[soup.details[facet].plane];
    if (std::ranges::any_of(corners_of(face), [&](Index vertex) {
          return std::abs(plane.height(mesh.vertices[vertex].at)) > 1.001 * tolerances.rounding;
        }))
      continue;
    const Point apart = centre - plane.height(centre) * plane.normal - soup.facets[facet].nearest(centre);
    double own = tolerances.rounding / 2;
    for (int corner = 0; corner < soup.dim && norm(apart) >= own; ++corner) {
      if (dot(side_of(soup, facet, corner).second, apart) > 0.5 * norm(apart))
        own = std::max(own, outlines.reaches[facet][corner]);
    }
    if (norm(apart) < std::min(own, best.distance))
      std::tie(best, outward, reach) = std::tuple(FacetTree::Nearest{norm(apart), facet}, apart, own);
  }
  if (best.facet == no_index || best.distance < tolerances.rounding / 2) return best.facet;
  // In a gap, something lies ahead: nearer to a point farther out than this face's centre is.
  const double ahead = reach - best.distance;
  const Point probe = centre + ahead / best.distance * outward;
  return tree.nearest(probe, ahead + tolerances.rounding / 4).facet != no_index ? best.facet : no_index;
}

}  // namespace

void cut_by_soup(SimplexMesh& mesh, const BackgroundGrid& grid, const FlatSoup& soup, const FacetTree& tree,
                 const Outlines& outlines, const CutTolerances& tolerances,
                 const std::function<void(double)>& vet) {
  Cutter cutter(mesh, grid, tolerances.rounding);
  // The large planes come first. A row of like ones is scrambled: cut in turn, each would multiply the cells
  // that all the rest must cut.
  std::vector<Index> facets_in_turn = sequence<Index>(soup.facets.size());
  std::ranges::stable_sort(facets_in_turn, {}, [&](Index facet) {
    const Index plane = soup.details[facet].plane;
    return std::pair(-std::ilogb(soup.planes[plane].area + 1e-300), plane * 2'654'435'769U);
  });
  for (const Index facet : facets_in_turn) {
    cutter.apply(cut_of_facet(soup, outlines, facet, tolerances));
    vet(mesh.cells.size());
  }
  for (std::size_t i = 0; i < outlines.borders.size(); ++i) {
    cutter.apply(cut_of_border(soup, outlines.borders[i], outlines.border_facets[i], tolerances));
    vet(mesh.cells.size());
  }

  std::vector<char> is_near(mesh.vertices.size());
#pragma omp parallel for schedule(dynamic, 1024)
  for (std::size_t vertex = 0; vertex < is_near.size(); ++vertex) {
    // A face may reach well beyond the facet that it mostly lies on.
    for (const Index facet : tree.within(mesh.vertices[vertex].at, 4 * tolerances.gap)) {
      if (std::abs(soup.planes[soup.details[facet].plane].height(mesh.vertices[vertex].at)) <=
          1.001 * tolerances.rounding)
        is_near[vertex] = 1;
    }
  }
  std::vector<Simplex> facets(mesh.cells.size(), simplex_of(no_index));
#pragma omp parallel for schedule(dynamic, 1024)
  for (Index cell = 0; cell < mesh.cells.size(); ++cell) {
    for (int corner = 0; corner <= mesh.dim; ++corner) {
      const Simplex face = without(mesh.cells[cell].corners, corner);
      if (std::ranges::all_of(corners_of(face), [&](Index vertex) { return is_near[vertex] != 0; }) &&
          mesh.cells.find(face, cell) > cell)
        facets[cell][corner] = facet_under(mesh, face, soup, tree, outlines, tolerances);
    }
  }
  for (Index cell = 0; cell < mesh.cells.size(); ++cell) {
    for (int corner = 0; corner <= mesh.dim; ++corner) {
      if (facets[cell][corner] != no_index)
        mesh.walls.add({without(mesh.cells[cell].corners, corner), facets[cell][corner]});
    }
  }
}

}  // namespace dgwave
