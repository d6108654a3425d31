#include "mesh/editing/simplex_mesh.hpp"

#include <map>

namespace dgwave {

std::vector<Index>& SimplexSet::list_of(Index vertex) {
  if (vertex >= by_vertex_.size()) by_vertex_.resize(vertex + 1);
  return by_vertex_[vertex];
}

std::vector<Index> SimplexSet::star(const Simplex& core) const {
  std::vector<Index> found;
  found.reserve(core[1] == no_index ? at(core[0]).size() : 8);
  for (const Index number : at(core[0])) {
    if (has_all(items_[number].corners, core)) found.push_back(number);
  }
  return found;
}

Index SimplexSet::find(const Simplex& core, Index except) const {
  // Later vertices come from cuts, and have fewer cells around them.
  for (const Index number : at(corners_of(core).back())) {
    if (number != except && has_all(items_[number].corners, core)) return number;
  }
  return no_index;
}

void SimplexSet::add(const Item& item) {
  for (const Index vertex : corners_of(item.corners)) list_of(vertex).push_back(size());
  items_.push_back(item);
}

void SimplexSet::remove(Index number) {
  for (const Index vertex : corners_of(items_[number].corners)) std::erase(by_vertex_[vertex], number);
  items_[number].corners.fill(no_index);
}

void SimplexSet::cone(const Simplex& core, Index apex) {
  for (const Index number : star(core)) {
    const Item old = items_[number];
    if (has_corner(old.corners, apex)) {
      remove(number);
      continue;
    }
    items_[number].corners = replaced(old.corners, core[0], apex);
    std::erase(by_vertex_[core[0]], number);
    list_of(apex).push_back(number);
    for (const Index vertex : corners_of(core).subspan(1))
      add({replaced(old.corners, vertex, apex), old.tag, old.is_fixed});
  }
}

Point SimplexMesh::centre(const Simplex& simplex) const {
  Point sum{};
  for (const Index vertex : corners_of(simplex)) sum = sum + vertices[vertex].at;
  return 1 / static_cast<double>(corners_of(simplex).size()) * sum;
}

double SimplexMesh::measure(const Simplex& cell) const {
  const Point origin = vertices[cell[0]].at;
  const Point across = cross(vertices[cell[1]].at - origin, vertices[cell[2]].at - origin);
  return dim == 2 ? across[2] / 2 : dot(across, vertices[cell[3]].at - origin) / 6;
}

Point SimplexMesh::area_vector(const Simplex& face) const {
  const Point origin = vertices[face[0]].at;
  return cross(vertices[face[1]].at - origin,
               dim == 2 ? Point{0, 0, 1} : 0.5 * (vertices[face[2]].at - origin));
}

void SimplexMesh::add_cell(Simplex corners, Index tag) {
  if (measure(corners) < 0) std::swap(corners[0], corners[1]);
  cells.add({corners, tag});
}

void SimplexMesh::add_plane(Index vertex, Index plane) {
  std::vector<Index>& own = vertices[vertex].planes;
  const auto place = std::ranges::lower_bound(own, plane, [&](Index a, Index b) {
    return std::pair(-planes[a].area, a) < std::pair(-planes[b].area, b);
  });
  if (place == own.end() || *place != plane) own.insert(place, plane);
}

void SimplexMesh::cone(const Simplex& core, Index apex) {
  const bool is_new = cells.at(apex).empty();
  cells.cone(core, apex);
  walls.cone(core, apex);
  if (is_new) return;
  // A thin solid that closes leaves two walls in one place, and a thin gap leaves walls with no cell.
  for (const Index wall : walls.star(simplex_of(apex))) {
    const Simplex corners = walls[wall].corners;
    if (cells.find(corners) == no_index || (!walls[wall].is_fixed && walls.find(corners, wall) != no_index))
      walls.remove(wall);
  }
}

Index SimplexMesh::split(const Simplex& edge, double part) {
  const Vertex &from = vertices[edge[0]], &to = vertices[edge[1]];
  Vertex added{from.at + part * (to.at - from.at), std::lerp(from.size, to.size, part)};
  vertices.push_back(std::move(added));
  cone(edge, static_cast<Index>(vertices.size() - 1));
  return static_cast<Index>(vertices.size() - 1);
}

bool SimplexMesh::peel_flat_cells(double inradius) {
  bool peeled = false;
  for (Index cell = 0; cell < cells.size(); ++cell) {
    const auto [corners, region, is_fixed] = cells[cell];
    if (!cells.has(cell) || is_fixed ||
        inradius_of(*this, corners) > std::min(inradius, 0.06 * vertices[corners[0]].size))
      continue;
    double open = 0;  // less the area of its walls
    std::pair<double, Index> largest{0, 0};
    for (int corner = 0; corner <= dim; ++corner) {
      const Simplex face = without(corners, corner);
      const Index wall = walls.find(face), beyond = cells.find(face, cell);
      const double area = norm(area_vector(face));
      open += wall == no_index ? area : -1.2 * area;
      if (wall == no_index) continue;
      largest = std::max(largest, {area, walls[wall].tag});
      // Between two regions, or where waves may pass a group's faces, it would leave a hole.
      if (walls[wall].is_fixed || (beyond != no_index && !walls_are_closed)) open = HUGE_VAL;
    }
    if (open > 0) continue;
    cells.remove(cell);
    peeled = true;
    for (int corner = 0; corner <= dim; ++corner) {
      const Simplex face = without(corners, corner);
      const Index wall = walls.find(face);
      if (wall == no_index) walls.add({face, largest.second});
      if (wall != no_index && cells.find(face) == no_index) walls.remove(wall);
    }
  }
  return peeled;
}

void SimplexMesh::hold_to_walls(const std::vector<Index>& plane_of_wall,
                                const std::function<Index(const Simplex&)>& border) {
  std::map<std::array<long long, 4>, Index> made;
  const auto plane_across = [&](const Simplex& ridge, const Point& normal) {
    const Vertex& first = vertices[ridge[0]];
    const Point along = dim == 2 ? Point{0, 0, 1} : vertices[ridge[1]].at - first.at;
    Point across = cross(normal, along);
    across = (dot(across, {0.54, 0.31, 0.78}) < 0 ? -1 : 1) / std::max(norm(across), 1e-300) * across;
    const double offset = dot(across, first.at), unit = std::exp2(std::floor(std::log2(first.size)) - 22);
    const auto [entry, added] =
        made.try_emplace({std::llround(1e7 * across[0]), std::llround(1e7 * across[1]),
                          std::llround(1e7 * across[2]), std::llround(offset / unit)},
                         planes.size());
    if (added)
      planes.push_back(
          {across, offset, std::pow(first.size, dim - 2) * (dim == 2 ? first.size : norm(along))});
    return entry->second;
  };
  for (Index wall = 0; wall < walls.size(); ++wall) {
    if (!walls.has(wall) || plane_of_wall[wall] == no_index) continue;
    const Simplex corners = walls[wall].corners;
    const Point normal = planes[plane_of_wall[wall]].normal;
    for (int corner = 0; corner < dim; ++corner) {
      add_plane(corners[corner], plane_of_wall[wall]);
      const Simplex ridge = without(corners, corner);
      const std::vector<Index> meeting = walls.star(ridge);
      const bool goes_on = meeting.size() == 2 && walls[meeting[0]].tag == walls[meeting[1]].tag;
      if (goes_on || std::ranges::any_of(meeting, [&](Index other) {
            return plane_of_wall[other] == no_index ||
                   std::abs(dot(planes[plane_of_wall[other]].normal, normal)) < 0.95;
          }))
        continue;
      const Index known = border(ridge), plane = known != no_index ? known : plane_across(ridge, normal);
      for (const Index vertex : corners_of(ridge)) add_plane(vertex, plane);
    }
  }
}

void SimplexMesh::export_to(RawMesh& raw) const {
  raw.dim = dim;
  raw.vertices.clear();
  for (const Vertex& vertex : vertices) raw.vertices.push_back(vertex.at);
  for (Index cell = 0; cell < cells.size(); ++cell) {
    if (!cells.has(cell)) continue;
    raw.cells.push_back(corners_from(corners_of(cells[cell].corners)));
    raw.cell_labels.push_back(cells[cell].tag);
  }
  for (Index wall = 0; wall < walls.size(); ++wall) {
    if (!walls.has(wall) || walls[wall].tag == 0) continue;
    raw.faces.push_back(corners_from(corners_of(walls[wall].corners)));
    raw.face_labels.push_back(walls[wall].tag);
  }
}

std::vector<double> wall_areas(const SimplexMesh& mesh) {
  std::vector<double> areas;
  for (Index wall = 0; wall < mesh.walls.size(); ++wall) {
    if (!mesh.walls.has(wall)) continue;
    const auto& [corners, label, is_fixed] = mesh.walls[wall];
    areas.resize(std::max<std::size_t>(areas.size(), label + 1));
    areas[label] += static_cast<double>(mesh.cells.star(corners).size()) * norm(mesh.area_vector(corners));
  }
  return areas;
}

}  // namespace dgwave
