#include "mesh/soup/bricks.hpp"

namespace dgwave {
namespace {

/// As a part of the size. A wall nearer to a brick would leave no room for good simplices between them.
constexpr double least_clearance = 0.42;

/// In 2D both are the same.
std::array<Simplex, 2> halves_of(const Corners& side) {
  if (side[2] == no_index) return {simplex_of(side[0], side[1]), simplex_of(side[0], side[1])};
  return {simplex_of(side[0], side[1], side[3]), simplex_of(side[0], side[2], side[3])};
}

Index label_at(const SimplexMesh& mesh, const Simplex& face) {
  const Index wall = mesh.walls.find(face);
  return wall == no_index ? no_index : mesh.walls[wall].tag;
}

bool is_crowded(const SimplexMesh& mesh, const BackgroundGrid& grid, Index vertex) {
  const SimplexMesh::Vertex& own = mesh.vertices[vertex];
  const auto is_near = [&](Index other) {
    return other >= grid.vertices() && !mesh.walls.at(other).empty() &&
           norm(mesh.vertices[other].at - own.at) < least_clearance * own.size;
  };
  return std::ranges::any_of(mesh.cells.at(vertex), [&](Index cell) {
    return std::ranges::any_of(corners_of(mesh.cells[cell].corners), is_near);
  });
}

bool is_whole(const SimplexMesh& mesh, const BackgroundGrid& grid, Index cell) {
  const std::span pieces = mesh.cells.at(grid.centre_of(cell));
  if (std::ssize(pieces) != (mesh.dim == 3 ? 12 : 4) || !mesh.walls.at(grid.centre_of(cell)).empty())
    return false;
  const Corners corners = grid.corners_of_cell(cell);
  const Point extent = mesh.vertices[corners[(1 << mesh.dim) - 1]].at - mesh.vertices[corners[0]].at;
  if (std::ranges::max(extent) > 1.1 * mesh.vertices[grid.centre_of(cell)].size) return false;
  for (const Index piece : pieces) {
    if (std::ranges::max(corners_of(mesh.cells[piece].corners)) >= grid.vertices()) return false;
  }
  for (int side = 0; side < 2 * mesh.dim; ++side) {
    const std::array halves =
        halves_of(corners_on_face(corners, topology_of(CellShape::hex, mesh.dim), side));
    if (label_at(mesh, halves[0]) != label_at(mesh, halves[1])) return false;
  }
  return true;
}

}  // namespace

std::vector<bool> take_out_bricks(SimplexMesh& mesh, const BackgroundGrid& grid, RawMesh& raw) {
  std::vector<bool> crowded(grid.centre_of(0));
  for (Index vertex = 0; vertex < crowded.size(); ++vertex) crowded[vertex] = is_crowded(mesh, grid, vertex);
  std::vector<Simplex> faces;
  std::vector<bool> is_brick(grid.cells());
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const Corners corners = grid.corners_of_cell(cell);
    const std::span vertices = std::span(corners).first(1 << mesh.dim);
    if (!is_whole(mesh, grid, cell) ||
        std::ranges::any_of(vertices, [&](Index vertex) { return crowded[vertex]; }))
      continue;
    is_brick[cell] = true;
    raw.cells.push_back(corners);
    raw.cell_labels.push_back(mesh.cells[mesh.cells.at(grid.centre_of(cell)).front()].tag);
    for (const Index piece : mesh.cells.star(simplex_of(grid.centre_of(cell)))) mesh.cells.remove(piece);
    for (const Index vertex : vertices) mesh.vertices[vertex].is_pinned = true;
    for (int side = 0; side < 2 * mesh.dim; ++side) {
      const Corners face = corners_on_face(corners, topology_of(CellShape::hex, mesh.dim), side);
      for (const Simplex& half : halves_of(face)) faces.push_back(half);
      if (const Index label = label_at(mesh, faces.back()); label != no_index && label != 0) {
        raw.faces.push_back(face);
        raw.face_labels.push_back(label);
      }
    }
  }
  for (const Simplex& face : faces) {
    const Index wall = mesh.walls.find(face), label = wall == no_index ? 0 : mesh.walls[wall].tag;
    if (wall != no_index) mesh.walls.remove(wall);
    if (mesh.cells.find(face) != no_index) mesh.walls.add({face, label, true});
  }
  return is_brick;
}

}  // namespace dgwave
