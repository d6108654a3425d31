#include "mesh/brick_core.hpp"

#include "mesh/editing/repair.hpp"
#include "mesh/locator.hpp"
#include "mesh/soup/meshing.hpp"

namespace dgwave {
namespace {

/// Of a mean edge. Gmsh's cells spread so widely that only one well below the rest tells of a wish.
constexpr double size_of_edge(int dim) { return dim == 3 ? 0.76 : 1; }
constexpr double meant_share = 0.55;
/// As a part of the size: what is left to rounding.
constexpr double core_tolerance = 1e-4;

std::vector<Facet> facets_around(const Mesh& mesh) {
  std::vector<Facet> facets;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      const Index beyond = mesh.neighbours[face];
      if (beyond < face ||
          !(is_wall_or_interface(mesh, face) || mesh.is_curved(cell) || mesh.is_curved(cell_of(beyond))))
        continue;
      const Corners corners = mesh.face_corners(face);
      facets.push_back(
          {{mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[mesh.dim - 1]]},
           mesh.face_labels[face]});
    }
  }
  return facets;
}

/// That of the cells which fill the coarsest quarter of the volume.
double coarse_size(const Mesh& mesh) {
  std::vector<std::pair<double, double>> cells;
  double left = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    left += cells.emplace_back(mean_edge(mesh, cell), straight_measure(mesh, cell)).second / 4;
  std::ranges::sort(cells, std::greater());
  return size_of_edge(mesh.dim) *
         std::ranges::find_if(cells, [&](const auto& cell) { return (left -= cell.second) < 0; })->first;
}

/// `locator` is of the straight cells of `curved`.
void bend_like(const Mesh& curved, const Locator& locator, RawMesh& raw) {
  const auto shift_at = [&](const Point& point, const Location& within, const Mesh& straight) {
    const CellPoint place = place_of(straight, within.cell, point);
    return position_of(curved, within.cell, place) - straight_position(curved, within.cell, place);
  };
  const Mesh& straight = locator.mesh();
  const Lattice& lattice = geometry_lattice(CellShape::simplex, raw.dim, curved.curvature.order);
  const std::vector<CellPoint> places = lattice.points();
  const std::vector<Point> before = raw.vertices;
  const bool has_bricks =
      std::ranges::any_of(raw.cells, [&](const Corners& corners) { return size_of(corners) > raw.dim + 1; });
  raw.curvature = {curved.curvature.order,
                   {},
                   {},
                   static_cast<std::size_t>(node_count(has_bricks ? CellShape::hex : CellShape::simplex,
                                                       raw.dim, curved.curvature.order))};
  for (const Corners& corners : raw.cells) {
    const auto blend = [&](const CellPoint& place, const std::vector<Point>& vertices) {
      Point sum{};
      for (int i = 0; i <= raw.dim; ++i) sum = sum + place[i] * vertices[corners[i]];
      return sum;
    };
    std::vector<Point> offsets;
    const std::vector<Location> holding =
        size_of(corners) > raw.dim + 1
            ? std::vector<Location>()
            : locator.locate(blend(topology_of(CellShape::simplex, raw.dim).centre, before));
    if (!holding.empty() && curved.is_curved(holding.front().cell)) {
      const auto moved = [&](const Point& point) {
        const Point shift = shift_at(point, holding.front(), straight);
        return norm(shift) < 1e-9 * mean_edge(curved, holding.front().cell) ? point : point + shift;
      };
      for (int i = 0; i <= raw.dim; ++i) raw.vertices[corners[i]] = moved(before[corners[i]]);
      for (const CellPoint& place : places)
        offsets.push_back(moved(blend(place, before)) - blend(place, raw.vertices));
    }
    raw.curvature.append(std::move(offsets));
  }
}

/// It refers to all its arguments.
SoupRequest request_around(const Mesh& simplices, const Locator& locator, const MeshFile& file,
                           const std::function<void(int, double)>& vet) {
  const double size = file.size ? *file.size : coarse_size(simplices);
  SoupRequest request{.dim = simplices.dim,
                      .facets = facets_around(simplices),
                      .size = size,
                      .tolerance = core_tolerance * size,
                      .has_bricks = true,
                      .may_turn = file.may_turn,
                      .is_clean = true,
                      .vet = [&](double cells) { vet(simplices.dim, cells); }};
  std::vector<double> by_label;
  for (const std::vector<int>& numbers : simplices.groups.labels)
    by_label.push_back(file.region_size(numbers, simplices.groups.regions));
  request.size_at = [&, size, by_label](const Point& point) {
    double least = file.refined_size(point);
    for (const Location& at : locator.locate(point)) {
      const double own = size_of_edge(simplices.dim) * mean_edge(simplices, at.cell);
      // A curved cell is better left whole.
      if (!simplices.is_curved(at.cell))
        least = std::min({least, by_label[simplices.cell_labels[at.cell]],
                          own < meant_share * size ? 1.2 * own : HUGE_VAL});
    }
    return least;
  };
  request.region_at = [&](const Point& point) -> std::optional<Index> {
    const std::vector<Location> holding = locator.locate(point);
    return holding.empty() ? std::nullopt : std::optional(simplices.cell_labels[holding.front().cell]);
  };
  return request;
}

}  // namespace

double share_of_bricks(const Mesh& simplices, const MeshFile& file,
                       const std::function<void(int, double)>& vet) {
  return share_of_bricks(request_around(simplices, Locator(simplices), file, vet));
}

Mesh with_bricks(const Mesh& simplices, const MeshFile& file, const std::function<void(int, double)>& vet) {
  Mesh straight = simplices;
  straight.curvature = {};
  const Locator locator(straight);
  RawMesh raw = mesh_soup(request_around(simplices, locator, file, vet)).mesh;
  raw.groups = simplices.groups;
  if (!simplices.curvature.places.empty()) bend_like(simplices, locator, raw);
  return build_mesh(std::move(raw));
}

}  // namespace dgwave
