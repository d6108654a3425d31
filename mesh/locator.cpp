#include "mesh/locator.hpp"

namespace dgwave {
namespace {

constexpr std::size_t leaf_cells = 8;

}  // namespace

Locator::Locator(const Mesh& mesh) : mesh_(mesh) {
  std::vector<Bounds> level((mesh.size() + leaf_cells - 1) / leaf_cells);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    for (int vertex = 0; vertex <= mesh.dim; ++vertex)
      level[cell / leaf_cells].include(mesh.corner(cell, vertex));
  }
  for (Bounds& leaf : level) {
    const Point margin = 4 * tolerance * leaf.extent();
    leaf = {leaf.min - margin, leaf.max + margin};
  }
  levels_.push_back(std::move(level));
  while (levels_.back().size() > 1) {
    const std::vector<Bounds>& below = levels_.back();
    std::vector<Bounds> above((below.size() + 1) / 2);
    for (std::size_t box = 0; box < below.size(); ++box) {
      above[box / 2].include(below[box].min);
      above[box / 2].include(below[box].max);
    }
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
    const Barycentric weights = barycentric_of(mesh_, cell, point);
    if (*std::min_element(weights.begin(), weights.end()) >= -tolerance) found.push_back({cell, weights});
  }
}

std::vector<Location> Locator::locate(const Point& point) const {
  std::vector<Location> found;
  descend(levels_.size() - 1, 0, point, found);
  return found;
}

double Locator::distance_to_boundary(const Point& point) const {
  double nearest = HUGE_VAL;
  for (std::size_t face = 0; face < mesh_.neighbours.size(); ++face) {
    if (mesh_.is_boundary(face)) nearest = std::min(nearest, distance_to_face(mesh_, face, point));
  }
  return nearest;
}

std::vector<std::size_t> Locator::cracks() const {
  std::vector<std::size_t> faces;
  for (std::size_t face = 0; face < mesh_.neighbours.size(); ++face) {
    if (!mesh_.is_boundary(face)) continue;
    const Corners& own = mesh_.cells[face / 4];
    for (const Location& other : locate(face_centre(mesh_, face))) {
      // A sliver on the boundary brings its own neighbours within the tolerance.
      const Corners& corners = mesh_.cells[other.cell];
      const auto shared = std::count_if(own.begin(), own.begin() + mesh_.dim + 1, [&](Index vertex) {
        return std::find(corners.begin(), corners.end(), vertex) != corners.end();
      });
      if (shared < mesh_.dim) {
        faces.push_back(face);
        break;
      }
    }
  }
  return faces;
}

}  // namespace dgwave
