#include "mesh/brick_core.hpp"

#include "core/lists.hpp"
#include "mesh/curving.hpp"
#include "mesh/geometry.hpp"
#include "mesh/locator.hpp"
#include "mesh/soup/meshing.hpp"

namespace dgwave {
namespace {

/// Gmsh's cells spread so widely that only one well below the rest tells of a wish.
constexpr double meant_share = 0.55;
/// As a part of the size: what is left to rounding.
constexpr double core_tolerance = 1e-4;

/// It refers to all its arguments.
SoupRequest request_around(const Mesh& simplices, const Locator& locator, const MeshFile& file,
                           const ElementCheck& vet) {
  // Left to itself, Gmsh takes a tenth of the geometry's diagonal, which is nobody's wish.
  const double coarse = coarse_size(simplices);
  const bool is_scripted =
      !file.size || coarse < 0.7 * std::min(*file.size, norm(simplices.bounds.extent()) / 10);
  const double size = is_scripted ? coarse : *file.size, meant = meant_share * std::min(size, coarse);
  SoupRequest request{.dim = simplices.dim,
                      .facets = wall_facets(simplices),
                      .size = size,
                      .tolerance = core_tolerance * size,
                      .has_bricks = true,
                      .may_turn = file.may_turn,
                      .is_clean = true,
                      .is_bent_later = !simplices.curvature.offsets.empty(),
                      .vet = [&](double cells) { vet(simplices.dim, cells); }};
  for (Facet& facet : request.facets) facet.label = simplices.face_labels[facet.label];
  const std::vector<double> by_label = transformed(
      simplices.groups.labels,
      [&](const std::vector<int>& numbers) { return file.region_size(numbers, simplices.groups.regions); });
  request.size_at = [&, meant, by_label](const Point& point) {
    double least = file.refined_size(point);
    for (const Location& at : locator.locate(point)) {
      const double own = size_of_edge(simplices.dim) * mean_edge(simplices, at.cell);
      least = std::min({least, by_label[simplices.cell_labels[at.cell]], own < meant ? 1.2 * own : HUGE_VAL});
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

double work_with_bricks(const Mesh& simplices, const MeshFile& file, const ElementCheck& vet) {
  return work_with_bricks(request_around(simplices, Locator(simplices), file, vet));
}

Mesh with_bricks(const Mesh& simplices, const MeshFile& file, const ElementCheck& vet) {
  Mesh straight = simplices;
  straight.curvature = {};
  const Locator locator(straight);
  RawMesh raw = mesh_soup(request_around(simplices, locator, file, vet)).mesh;
  raw.groups = simplices.groups;
  Mesh mixed = build_mesh(std::move(raw));
  const auto is_simplex = [&](const Corners& corners) {
    return shape_of(corners, mixed.dim) == CellShape::simplex;
  };
  if (!mixed.has_hexahedra() || (file.is_periodic && std::ranges::any_of(mixed.cells, is_simplex)))
    return simplices;
  return simplices.curvature.offsets.empty() ? mixed : curved_like(mixed, simplices).value_or(simplices);
}

}  // namespace dgwave
