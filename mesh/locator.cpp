#include "mesh/locator.hpp"

#include "mesh/facets.hpp"

namespace dgwave {
namespace {

constexpr std::size_t leaf_cells = 8;

Bounds widened(const Bounds& bounds) {
  const Point margin = 4 * Locator::tolerance * bounds.extent();
  return {bounds.min - margin, bounds.max + margin};
}

double depth_of(const Mesh& mesh, const Location& at) { return mesh.topology(at.cell).depth(at.place); }

/// A quadrilateral counts as two triangles.
double distance_to_face(const Mesh& mesh, std::size_t face, const Point& point) {
  const Corners corners = mesh.face_corners(face);
  const auto to_facet_from = [&](int first) {
    const Facet facet{
        {mesh.vertices[corners[first]], mesh.vertices[corners[1]], mesh.vertices[corners[mesh.dim - 1]]}, 0};
    return norm(facet.nearest(point) - point);
  };
  return size_of(corners) == 4 ? std::min(to_facet_from(0), to_facet_from(3)) : to_facet_from(0);
}

}  // namespace

Locator::Locator(const Mesh& mesh) : mesh_(mesh) {
  std::vector<Bounds> level((mesh.size() + leaf_cells - 1) / leaf_cells);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    level[cell / leaf_cells].unite(cell_bounds(mesh, cell));
  for (Bounds& leaf : level) leaf = widened(leaf);
  levels_.push_back(std::move(level));
  while (levels_.back().size() > 1) {
    const std::vector<Bounds>& below = levels_.back();
    std::vector<Bounds> above((below.size() + 1) / 2);
    for (std::size_t box = 0; box < below.size(); ++box) above[box / 2].unite(below[box]);
    levels_.push_back(std::move(above));
  }
}

void Locator::descend(std::size_t level, std::size_t box, const Point& point,
                      std::vector<Location>& found) const {
  if (box >= levels_[level].size() || !levels_[level][box].contains(point)) return;
  if (level > 0) {
    descend(level - 1, 2 * box, point, found);
    descend(level - 1, 2 * box + 1, point, found);
    return;
  }
  for (std::size_t cell = box * leaf_cells; cell < std::min((box + 1) * leaf_cells, mesh_.size()); ++cell) {
    const bool curved = mesh_.is_curved(cell);
    if (mesh_.is_added(cell)) continue;
    if ((curved || mesh_.shape(cell) == CellShape::hex) && !widened(cell_bounds(mesh_, cell)).contains(point))
      continue;
    const Location location{cell, place_of(mesh_, cell, point)};
    if (depth_of(mesh_, location) >= -(curved ? curved_tolerance : tolerance)) found.push_back(location);
  }
}

std::vector<Location> Locator::locate(const Point& point) const {
  std::vector<Location> found;
  descend(levels_.size() - 1, 0, point, found);
  const auto shallower = [&](const Location& a, const Location& b) {
    return depth_of(mesh_, a) < depth_of(mesh_, b);
  };
  if (found.empty()) return found;
  const Location deepest = *std::max_element(found.begin(), found.end(), shallower);
  std::erase_if(found, [&](const Location& location) { return depth_of(mesh_, location) < -tolerance; });
  return found.empty() ? std::vector{deepest} : found;
}

double Locator::distance_to_boundary(const Point& point) const {
  double nearest = HUGE_VAL;
  for (std::size_t face = 0; face < mesh_.neighbours.size(); ++face) {
    const Index beyond = mesh_.neighbours[face];
    if (!mesh_.is_added(cell_of(face)) &&
        (beyond == no_index ? mesh_.is_boundary(face) : mesh_.is_added(cell_of(beyond))))
      nearest = std::min(nearest, distance_to_face(mesh_, face, point));
  }
  return nearest;
}

std::vector<std::size_t> Locator::cracks(const std::function<bool(std::size_t)>& is_meant) const {
  // In mean edges. Named walls may well be those of a thin plate.
  constexpr double widest_gap = 5e-3, widest_named_gap = 1e-4;
  std::vector<std::size_t> faces;
  for (std::size_t face = 0; face < mesh_.neighbours.size(); ++face) {
    if (!mesh_.is_boundary(face) || mesh_.is_added(cell_of(face))) continue;
    const std::span<const Index> own = mesh_.vertices_of(cell_of(face));
    const auto lies_in_another = [&](const Point& point) {
      return std::ranges::any_of(locate(point), [&](const Location& other) {
        // A sliver on the boundary brings its own neighbours within the tolerance.
        const Corners& corners = mesh_.cells[other.cell];
        return std::count_if(own.begin(), own.end(), [&](Index vertex) {
                 return std::find(corners.begin(), corners.end(), vertex) != corners.end();
               }) < mesh_.dim;
      });
    };
    const Point centre = face_centre(mesh_, face), inward = inward_at(mesh_, face);
    const Point beyond = centre - (is_meant(face) ? widest_named_gap : widest_gap) *
                                      mean_edge(mesh_, cell_of(face)) / norm(inward) * inward;
    if (lies_in_another(centre) || lies_in_another(beyond)) faces.push_back(face);
  }
  return faces;
}

}  // namespace dgwave
