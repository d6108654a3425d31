#include "solver/scene/sharp_edges.hpp"

#include <numbers>

#include <set>
#include "mesh/geometry.hpp"
#include "solver/scene/conductors.hpp"

namespace dgwave {
namespace {

/// Lesser angles hardly scatter, and are often the facets of a curved wall.
constexpr double least_angle = 1.2 * std::numbers::pi;

/// By link: what lies beyond, if waves end there and do not leave. A perfect conductor is a wall too.
using WallKinds = std::function<std::optional<Exterior>(Index)>;

bool is_bare(const Scene& scene, Index face) {
  const Index wall = scene.assignment.wall(face);
  return wall == no_index || (!scene.model.walls[wall].signal && !scene.model.walls[wall].surface);
}

/// [4 * a + b]: the middle of the edge between faces a and b.
std::vector<Barycentric> edge_middles(int dim) {
  std::vector<Barycentric> middles(16);
  for (int pair = 0; pair < 16; ++pair) {
    for (int vertex = 0; vertex <= dim; ++vertex)
      middles[pair][vertex] = vertex == pair / 4 || vertex == pair % 4 ? 0 : 1.0 / (dim - 1);
  }
  return middles;
}

/// Walks through the cells around the edge between a wall's face and that cell's face `next`, up to the wall
/// on its other side. Each edge is found from both, and given from the first.
std::optional<SharpEdge> edge_from(const Scene& scene, const WallKinds& kind_of, const CellSampler& middles,
                                   Index start, int next) {
  const Mesh& mesh = scene.mesh;
  std::vector<Index> ends;
  for (int vertex = 0; vertex <= mesh.dim; ++vertex) {
    if (vertex != face_of(start) && vertex != next) ends.push_back(mesh.cells[cell_of(start)][vertex]);
  }
  SharpEdge edge{std::min(mesh.vertices[ends.front()], mesh.vertices[ends.back()]),
                 std::max(mesh.vertices[ends.front()], mesh.vertices[ends.back()]),
                 0,
                 0,
                 {}};
  edge.bulge =
      norm(middles.position(cell_of(start), 4 * face_of(start) + next) - 0.5 * (edge.from + edge.to));
  for (Index entry = start;;) {
    const Index cell = cell_of(entry), exit = link_to(cell, next);
    const auto normals = middles.geometry(cell, 4 * face_of(entry) + next).gradients;
    const Point &a = normals[face_of(entry)], &b = normals[next];
    edge.angle += std::acos(std::clamp(-dot(a, b) / (norm(a) * norm(b)), -1.0, 1.0));
    edge.cells.push_back(cell);
    if (const std::optional<Exterior> kind = kind_of(exit)) {
      if (std::set{*kind, kind_of(start).value()} == std::set{Exterior::no_flow, Exterior::no_force})
        edge.angle = std::max(2 * edge.angle, scene.medium(cell).has_shear() ? 1.5 * std::numbers::pi : 0);
      // The flow is singular at the rim of a piston or of an absorber.
      if (is_bare(scene, start) != is_bare(scene, exit) && edge.angle > 0.9 * std::numbers::pi)
        edge.angle = std::max(edge.angle, 1.5 * std::numbers::pi);
      const bool counts = exit > start && edge.angle > least_angle;
      return counts ? std::optional(edge) : std::nullopt;
    }
    entry = mesh.neighbours[exit];
    if (entry == no_index || mesh.is_periodic(exit)) return std::nullopt;
    next = 0;
    while (next == face_of(entry) || std::ranges::count(ends, mesh.cells[cell_of(entry)][next]) > 0) ++next;
  }
}

}  // namespace

std::vector<SharpEdge> sharp_edges(const Scene& scene) {
  const Mesh& mesh = scene.mesh;
  const CellSampler middles(mesh, edge_middles(mesh.dim));
  std::vector<Warning> given_later;
  const std::vector<bool> perfect = find_perfect_conductors(scene, scene.model.end, given_later);
  const WallKinds kind_of = [&](Index face) -> std::optional<Exterior> {
    if (const Index wall = scene.assignment.wall(face); wall != no_index)
      return scene.is_open(face) ? std::nullopt : std::optional(scene.model.walls[wall].exterior);
    const Index beyond = mesh.neighbours[face];
    return beyond != no_index && perfect[scene.assignment.material(cell_of(beyond))]
               ? std::optional(Exterior::no_force)
               : std::nullopt;
  };
  std::vector<SharpEdge> edges;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (!kind_of(face) || perfect[scene.assignment.material(cell)] || scene.pml.sides_of(cell) != 0)
        continue;
      for (int next = 0; next < mesh.face_count(cell); ++next) {
        if (next == face_of(face)) continue;
        if (std::optional<SharpEdge> edge = edge_from(scene, kind_of, middles, face, next))
          edges.push_back(*std::move(edge));
      }
    }
  }
  std::ranges::stable_sort(edges, {}, &SharpEdge::from);
  return edges;
}

}  // namespace dgwave
