#include "mesh/mortars.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// As a part of a cell's size. A mortar conserves energy only as well as its sides agree.
constexpr double mortar_tolerance = 1e-8;

std::vector<Index> vertices_of(const Mesh& mesh, Index face) {
  const Corners corners = mesh.face_corners(face);
  return {corners.begin(), std::ranges::find(corners, no_index)};
}

/// Of the straight face, pointing out of its cell.
Point area_vector(const Mesh& mesh, Index face) {
  const CellGeometry geometry =
      straight_geometry(mesh, cell_of(face), mesh.topology(cell_of(face)).face_centre(face_of(face)));
  return -mesh.topology(cell_of(face)).face_ratio() * geometry.measure * geometry.gradients[face_of(face)];
}

bool is_piece_of(const Mesh& mesh, Index piece, Index whole) {
  const std::size_t cell = cell_of(whole);
  const Point own = area_vector(mesh, piece), other = area_vector(mesh, whole);
  if (dot(own, other) > -0.99 * norm(own) * norm(other) || norm(own) > 0.95 * norm(other)) return false;
  const Topology& topology = mesh.topology(cell);
  return std::ranges::all_of(vertices_of(mesh, piece), [&](Index vertex) {
    const CellPoint place = place_of(mesh, cell, mesh.vertices[vertex]);
    return std::abs(topology.height(place, face_of(whole))) < mortar_tolerance &&
           topology.depth(place) > -mortar_tolerance;
  });
}

}  // namespace

bool is_flat(const Mesh& mesh, Index face) {
  const std::size_t cell = cell_of(face);
  const Point normal = area_vector(mesh, face), origin = mesh.vertices[mesh.face_corners(face)[0]];
  const double limit = norm(normal) * (mortar_tolerance * mean_edge(mesh, cell) + 4e-15 * norm(origin));
  const Topology& topology = mesh.topology(cell);
  const int order = mesh.is_curved(cell) ? mesh.curvature.order : 1;
  return std::ranges::all_of(geometry_lattice(topology.shape, mesh.dim, order).points(),
                             [&](const CellPoint& place) {
                               return topology.height(place, face_of(face)) != 0 ||
                                      std::abs(dot(position_of(mesh, cell, place) - origin, normal)) <= limit;
                             });
}

std::map<Index, std::vector<Index>> join_mortars(Mesh& mesh) {
  std::map<Index, std::vector<Index>> mortars;
  if (!mesh.has_hexahedra()) return mortars;
  std::multimap<Index, Index> by_vertex;
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    if (!mesh.is_boundary(face)) continue;
    for (const Index vertex : vertices_of(mesh, face)) by_vertex.emplace(vertex, face);
  }
  for (Index whole = 0; whole < mesh.neighbours.size(); ++whole) {
    if (!mesh.is_boundary(whole) || mesh.shape(cell_of(whole)) != CellShape::hex) continue;
    // Each piece has one of the whole face's corners.
    std::map<Index, int> shared_corners;
    for (const Index vertex : vertices_of(mesh, whole)) {
      const auto [first, last] = by_vertex.equal_range(vertex);
      for (auto at = first; at != last; ++at) ++shared_corners[at->second];
    }
    std::vector<Index> pieces;
    double left = norm(area_vector(mesh, whole));
    for (const auto& [face, count] : shared_corners) {
      if (cell_of(face) == cell_of(whole) || !mesh.is_boundary(face)) continue;
      const bool halves_it = count == 3 && mesh.shape(cell_of(face)) == CellShape::simplex;
      if (!halves_it && !is_piece_of(mesh, face, whole)) continue;
      pieces.push_back(face);
      left -= norm(area_vector(mesh, face));
    }
    if (pieces.size() < 2 || left > 1e-6 * norm(area_vector(mesh, whole))) continue;
    if (!is_flat(mesh, whole) ||
        !std::ranges::all_of(pieces, [&](Index piece) { return is_flat(mesh, piece); })) {
      refuse("mesh",
             "{} meets several elements across a face that is not flat, at {}. Let hexahedra meet other "
             "elements "
             "in a plane.",
             describe_cell(mesh, cell_of(whole)), format_point(face_centre(mesh, whole), mesh.dim));
    }
    for (const Index piece : pieces) {
      if (mesh.shape(cell_of(piece)) != mesh.shape(cell_of(pieces.front())))
        refuse("mesh", "{} meets elements of two shapes across one face. Split it where they meet.",
               describe_cell(mesh, cell_of(whole)));
      mesh.neighbours[piece] = whole;
    }
    mesh.neighbours[whole] = pieces.front();
    mortars[whole] = std::move(pieces);
  }
  return mortars;
}

std::map<Index, std::vector<Index>> mortars_of(const Mesh& mesh) {
  std::map<Index, std::vector<Index>> mortars;
  if (!mesh.has_hexahedra()) return mortars;
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    const Index whole = mesh.neighbours[face];
    if (whole == no_index || mesh.shape(cell_of(whole)) != CellShape::hex) continue;
    if (mesh.neighbours[whole] != face || mesh.shape(cell_of(face)) != CellShape::hex)
      mortars[whole].push_back(face);
  }
  for (auto& [whole, pieces] : mortars) {
    if (std::ranges::count(pieces, mesh.neighbours[whole]) == 0) pieces.push_back(mesh.neighbours[whole]);
    std::ranges::sort(pieces);
  }
  return mortars;
}

std::vector<Index> sibling_groups(const Mesh& mesh) {
  std::vector<Index> groups;
  for (const auto& [whole, pieces] : mortars_of(mesh)) {
    if (groups.empty()) groups = sequence<Index>(mesh.size());
    for (const Index piece : pieces) {
      const Index one = root_in(groups, cell_of(piece)), other = root_in(groups, cell_of(pieces.front()));
      groups[std::max(one, other)] = std::min(one, other);
    }
  }
  for (Index cell = 0; cell < groups.size(); ++cell) groups[cell] = root_in(groups, cell);
  return groups;
}

}  // namespace dgwave
