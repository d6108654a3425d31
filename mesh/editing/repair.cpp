#include "mesh/editing/repair.hpp"

#include "mesh/editing/improvement.hpp"
#include "mesh/facets.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// As a part of the size around a cell. Gmsh's are typically 0.23, and at worst about 0.11. The second is for
/// cells that may grow.
constexpr double repaired_inradius = 0.2, grown_inradius = 0.22;

Simplex simplex_from(const Corners& corners) { return {corners[0], corners[1], corners[2], corners[3]}; }

/// The mean of the cells at each vertex by volume, so that slivers do not set their own standard.
void set_sizes(SimplexMesh& editable) {
  std::vector<double> volumes(editable.vertices.size());
  for (Index cell = 0; cell < editable.cells.size(); ++cell) {
    const Simplex& corners = editable.cells[cell].corners;
    const double volume = editable.measure(corners), size = simplex_size(editable, corners);
    for (const Index vertex : corners_of(corners)) {
      volumes[vertex] += volume;
      editable.vertices[vertex].size += volume * size;
    }
  }
  for (std::size_t vertex = 0; vertex < volumes.size(); ++vertex)
    editable.vertices[vertex].size /= volumes[vertex] > 0 ? volumes[vertex] : 1;
}

/// Neighbours in one plane share it, which lets vertices slide.
std::vector<Index> add_planes(SimplexMesh& editable) {
  std::vector<Index> planes(editable.walls.size(), no_index);
  for (Index seed = 0; seed < planes.size(); ++seed) {
    if (planes[seed] != no_index) continue;
    const Point area = editable.area_vector(editable.walls[seed].corners), normal = normalised(area);
    planes[seed] = static_cast<Index>(editable.planes.size());
    Plane& plane = editable.planes.emplace_back(
        Plane{normal, dot(normal, editable.centre(editable.walls[seed].corners))});
    for (std::vector<Index> waiting{seed}; !waiting.empty();) {
      const Simplex corners = editable.walls[waiting.back()].corners;
      waiting.pop_back();
      plane.area += norm(editable.area_vector(corners));
      for (int corner = 0; corner < editable.dim; ++corner) {
        for (const Index other : editable.walls.star(without(corners, corner))) {
          if (planes[other] != no_index ||
              std::abs(plane.height(editable.centre(editable.walls[other].corners))) >
                  1e-9 * editable.vertices[corners[0]].size)
            continue;
          planes[other] = planes[seed];
          waiting.push_back(other);
        }
      }
    }
  }
  return planes;
}

}  // namespace

Mesh repaired(const Mesh& mesh, const RepairOptions& options) {
  const double coarse = coarse_size(mesh),
               tolerance = options.keeps_faces ? 0 : std::max(options.tolerance, 1e-8 * coarse);
  SimplexMesh editable;
  for (const Point& vertex : mesh.vertices) editable.vertices.push_back({vertex});
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    editable.add_cell(simplex_from(mesh.cells[cell]), mesh.cell_labels[cell]);
    editable.cells.mark(cell, mesh.cell_labels[cell], mesh.is_curved(cell));
  }
  const std::vector<Facet> facets = wall_facets(mesh);
  for (const Facet& facet : facets)
    editable.walls.add(
        {simplex_from(mesh.face_corners(facet.label)), mesh.face_labels[facet.label], tolerance == 0});
  set_sizes(editable);
  if (options.allowed_size) {
    // An edge a little longer than the size is halved, which makes the cells there small for no reason.
    std::vector<double> allowed(mesh.vertices.size(), coarse);
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      for (const Index vertex : mesh.vertices_of(cell))
        allowed[vertex] = std::min(allowed[vertex], options.allowed_size(cell));
    }
    for (std::size_t vertex = 0; vertex < allowed.size(); ++vertex) {
      double& size = editable.vertices[vertex].size;
      if (size > 0.4 * allowed[vertex]) size = std::max(size, allowed[vertex]);
    }
  }
  if (tolerance > 0)
    editable.hold_to_walls(add_planes(editable), [](const Simplex& /*ridge*/) { return no_index; });
  const FacetTree tree(facets);
  improve(editable, {options.allowed_size ? grown_inradius : repaired_inradius, tolerance,
                     [&](const Point& point) { return tree.nearest_point(point); }});

  RawMesh raw;
  raw.groups = mesh.groups;
  editable.export_to(raw);
  raw.curvature = {mesh.curvature.order, {}, mesh.curvature.offsets, mesh.curvature.stride};
  std::uint64_t last = std::ranges::max(mesh.cell_numbers);
  for (Index cell = 0; cell < editable.cells.size(); ++cell) {
    if (!editable.cells.has(cell)) continue;
    // Its offsets go with the order of its corners.
    if (editable.cells[cell].is_fixed) raw.cells[raw.cell_numbers.size()] = mesh.cells[cell];
    if (!mesh.curvature.places.empty())
      raw.curvature.places.push_back(cell < mesh.size() ? mesh.curvature.places[cell] : no_index);
    raw.cell_numbers.push_back(cell < mesh.size() ? mesh.cell_numbers[cell] : ++last);
  }
  drop_unused_vertices(raw);
  return build_mesh(std::move(raw));
}

}  // namespace dgwave
