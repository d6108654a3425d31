#include "mesh/following.hpp"

#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// As parts of an edge: how far a simplex's vertex may move, and how near the interface one that cannot move
/// counts as lying on it. A sliver there would cost far more than it gains.
constexpr double longest_move = 0.38, negligible_part = 0.12;
/// Of a cell's measure, after its vertices have moved.
constexpr double least_measure = 0.3;

/// What limits the moves of a vertex.
struct Surroundings {
  std::vector<Index> cells;
  std::vector<Point> normals;  // of the faces that must stay in their planes
  bool is_pinned = false;
};

std::map<Index, Surroundings> surroundings_of(const Mesh& mesh, const Crossings& crossings,
                                              CellShape moving) {
  std::map<Index, Surroundings> all;
  for (const auto& entry : crossings.parts) {
    for (const Index vertex : entry.first) all.try_emplace(vertex);
  }
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index vertex : mesh.vertices_of(cell)) {
      const auto found = all.find(vertex);
      if (found == all.end()) continue;
      found->second.cells.push_back(cell);
      found->second.is_pinned |= mesh.shape(cell) != moving;
      for (const Index face : mesh.faces_of(cell)) {
        const bool is_free = !is_wall_or_interface(mesh, face) && !mesh.is_periodic(face);
        if (is_free || std::ranges::count(mesh.face_corners(face), vertex) == 0) continue;
        const Point normal = inward_at(mesh, face);
        found->second.normals.push_back(normalised(normal));
      }
    }
  }
  return all;
}

bool keeps_its_shape(const Mesh& before, const Mesh& after, Index cell) {
  return std::ranges::all_of(before.topology(cell).corners, [&](const CellPoint& corner) {
    const CellGeometry was = straight_geometry(before, cell, corner),
                       is = straight_geometry(after, cell, corner);
    return is.right_handed == was.right_handed && is.measure > least_measure * was.measure;
  });
}

/// Gives the vertices that then lie on the interface.
std::set<Index> move_vertices(Mesh& mesh, const Crossings& crossings, CellShape moving) {
  const Mesh before = mesh;
  const std::map<Index, Surroundings> around = surroundings_of(mesh, crossings, moving);
  // The shortest first, and equal ones in one direction, so that a flat interface moves a whole plane.
  std::vector<std::tuple<float, bool, Index, Index, double>> moves;
  for (const auto& [edge, part] : crossings.parts) {
    const double length = norm(mesh.vertices[edge[1]] - mesh.vertices[edge[0]]);
    const bool back = part > 0.501;
    const double share = back ? 1 - part : part;
    if (crossings.enclosed.contains(edge[back ? 1 : 0])) continue;
    if (share <= longest_move || moving == CellShape::hex)
      moves.emplace_back(share * length, back, edge[back ? 1 : 0], edge[back ? 0 : 1], share);
  }
  std::ranges::sort(moves);
  std::set<Index> settled;
  for (const auto& [distance, back, vertex, towards, share] : moves) {
    if (settled.contains(vertex) || settled.contains(towards)) continue;
    const Surroundings& near = around.at(vertex);
    const Point from = before.vertices[vertex], way = before.vertices[towards] - from;
    if (near.is_pinned || std::ranges::any_of(near.normals, [&](const Point& normal) {
          return std::abs(dot(normal, way)) > 1e-9 * norm(way);
        }))
      continue;
    mesh.vertices[vertex] = from + share * way;
    if (std::ranges::all_of(near.cells, [&](Index cell) { return keeps_its_shape(before, mesh, cell); })) {
      settled.insert(vertex);
    } else {
      mesh.vertices[vertex] = from;
    }
  }
  for (const auto& [distance, back, vertex, towards, share] : moves) {
    if (share < negligible_part && !settled.contains(towards)) settled.insert(vertex);
  }
  return settled;
}

/// Whether each hexahedron lies on one side: its corners off the interface are joined by edges that do not
/// cross it.
bool hexahedra_follow(const Mesh& mesh, const Crossings& crossings, const std::set<Index>& settled) {
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    const Corners& corners = mesh.cells[cell];
    // Of the first corner, or the other side.
    std::array<bool, 8> sides{};
    std::array<bool, 2> taken{};
    for (int i = 0; i < size_of(corners); ++i) {
      const int earlier = mesh.shape(cell) == CellShape::hex ? i & (i - 1) : 0;
      const auto [low, high] = std::minmax(corners[earlier], corners[i]);
      sides[i] = i > 0 && sides[earlier] != crossings.parts.contains({low, high});
      if (!settled.contains(corners[i])) taken[sides[i] ? 1 : 0] = true;
    }
    if (taken[0] && taken[1]) return false;
  }
  return true;
}

}  // namespace

std::optional<Mesh> following_interface(const Mesh& mesh, const std::function<Crossings(const Mesh&)>& cross,
                                        bool may_split) {
  Crossings crossings = cross(mesh);
  if (crossings.parts.empty()) return std::nullopt;
  Mesh moved = mesh;
  if (mesh.has_hexahedra()) {
    if (hexahedra_follow(mesh, crossings, move_vertices(moved, crossings, CellShape::hex)))
      return build_mesh(raw_mesh_of(moved));
    if (!may_split) return std::nullopt;
    std::set<Index> near;
    for (const auto& entry : crossings.parts) near.insert(entry.first.begin(), entry.first.end());
    moved = with_simplices_at(mesh, near);
    crossings = cross(moved);
    // A diagonal may find what the edges missed, but one that a hexahedron shares cannot be split.
    const std::map<Index, Surroundings> around = surroundings_of(moved, crossings, CellShape::simplex);
    std::erase_if(crossings.parts, [&](const auto& entry) {
      return around.at(entry.first[0]).is_pinned && around.at(entry.first[1]).is_pinned;
    });
  }
  const std::set<Index> settled = move_vertices(moved, crossings, CellShape::simplex);
  std::vector<std::pair<Edge, double>> cuts;
  for (const auto& [edge, part] : crossings.parts) {
    if (!settled.contains(edge[0]) && !settled.contains(edge[1])) cuts.emplace_back(edge, part);
  }
  return with_split_edges(raw_mesh_of(moved), cuts);
}

}  // namespace dgwave
