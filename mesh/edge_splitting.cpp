#include "mesh/edge_splitting.hpp"

#include <map>

#include "core/lists.hpp"
#include "mesh/hexahedra.hpp"
#include "mesh/splitting.hpp"

namespace dgwave {
namespace {

/// Replaces each cell and each face of a group by its pieces.
template <class OfCell, class OfFace>
Mesh in_pieces(RawMesh raw, const OfCell& of_cell, const OfFace& of_face) {
  const std::vector<Corners> cells = std::exchange(raw.cells, {}), faces = std::exchange(raw.faces, {});
  const std::vector<std::uint64_t> numbers = std::exchange(raw.cell_numbers, {});
  const std::vector<Index> cell_labels = std::exchange(raw.cell_labels, {}),
                           face_labels = std::exchange(raw.face_labels, {});
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    of_cell(cells[cell], raw.cells);
    raw.cell_numbers.resize(raw.cells.size(), numbers[cell]);
    raw.cell_labels.resize(raw.cells.size(), cell_labels[cell]);
  }
  for (std::size_t face = 0; face < faces.size(); ++face) {
    of_face(faces[face], raw.faces);
    raw.face_labels.resize(raw.faces.size(), face_labels[face]);
  }
  return build_mesh(std::move(raw));
}

/// At the edge whose new vertex came first, and so on in the pieces.
void split_at(const Corners& simplex, const std::map<Edge, Index>& added, std::vector<Corners>& pieces) {
  std::array<int, 2> ends{};
  Index first = no_index;
  for (int a = 0, count = size_of(simplex); a < count; ++a) {
    for (int b = a + 1; b < count; ++b) {
      const auto found = added.find(edge_between(simplex[a], simplex[b]));
      if (found != added.end() && found->second < first)
        std::tie(first, ends) = std::pair(found->second, std::array{a, b});
    }
  }
  if (first == no_index) return pieces.push_back(simplex);
  for (const int replaced : ends) {
    Corners half = simplex;
    half[replaced] = first;
    split_at(half, added, pieces);
  }
}

std::set<Edge> fixed_edges(const Mesh& mesh, const std::set<Index>& labels) {
  std::set<Edge> edges;
  const auto join_all = [&](const Corners& corners) {
    for (int a = 0; a < size_of(corners); ++a) {
      for (int b = 0; b < a; ++b) edges.insert(edge_between(corners[a], corners[b]));
    }
  };
  std::vector<bool> of_simplex(mesh.vertices.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    for (const Index vertex : mesh.vertices_of(cell))
      of_simplex[vertex] = of_simplex[vertex] || mesh.shape(cell) == CellShape::simplex;
  }
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.shape(cell) == CellShape::hex &&
        std::ranges::any_of(mesh.vertices_of(cell), [&](Index vertex) { return of_simplex[vertex]; }))
      join_all(mesh.cells[cell]);
    for (const Index face : mesh.faces_of(cell)) {
      if (labels.contains(mesh.face_labels[face])) join_all(mesh.face_corners(face));
    }
  }
  return edges;
}

}  // namespace

Mesh with_simplices_at(const Mesh& mesh, const std::set<Index>& vertices) {
  bool splits_all = false;
  for (Index cell = 0; cell < mesh.size() && mesh.dim == 3; ++cell)
    splits_all = splits_all || (mesh.shape(cell) == CellShape::hex && map_of(mesh, cell) != HexMap::brick);
  Splitter splitter;
  return in_pieces(
      raw_mesh_of(mesh),
      [&](const Corners& cell, std::vector<Corners>& pieces) {
        const bool splits =
            splits_all || std::ranges::any_of(cell, [&](Index vertex) { return vertices.contains(vertex); });
        if (!splits || shape_of(cell, mesh.dim) == CellShape::simplex) return pieces.push_back(cell);
        splitter.split_cell({cell[0], cell[1], cell[3], cell[2], cell[4], cell[5], cell[7], cell[6]}, pieces);
      },
      [&](Corners face, std::vector<Corners>& pieces) {
        if (size_of(face) == 4) std::swap(face[2], face[3]);
        splitter.split_face(face, pieces);
      });
}

Mesh with_split_edges(RawMesh raw, const std::vector<std::pair<Edge, double>>& cuts) {
  std::map<Edge, Index> added;
  for (const auto& [edge, part] : cuts) {
    added[edge] = static_cast<Index>(raw.vertices.size());
    raw.vertices.push_back(raw.vertices[edge[0]] + part * (raw.vertices[edge[1]] - raw.vertices[edge[0]]));
  }
  const auto split = [&](const Corners& each, std::vector<Corners>& pieces) {
    split_at(each, added, pieces);
  };
  return in_pieces(std::move(raw), split, split);
}

Mesh bisected(const Mesh& mesh, const std::set<std::size_t>& cells, const std::set<Index>& fixed_labels) {
  const std::set<Edge> fixed = fixed_edges(mesh, fixed_labels);
  // In single precision, so that rounding does not order the equal edges of a lattice.
  using Ranked = std::pair<float, Edge>;
  const auto longest_first = [&](std::size_t cell) {
    std::vector<Ranked> edges;
    for (const auto& [a, b] : mesh.topology(cell).edges) {
      const Edge edge = edge_between(mesh.cells[cell][a], mesh.cells[cell][b]);
      if (!fixed.contains(edge)) edges.emplace_back(norm(mesh.corner(cell, a) - mesh.corner(cell, b)), edge);
    }
    std::ranges::sort(edges, std::greater());
    return edges;
  };
  std::set<Ranked, std::greater<>> halved;
  std::vector<bool> touched(mesh.vertices.size());
  const auto halve = [&](const Ranked& each) {
    touched[each.second[0]] = true;
    return halved.insert(each).second;
  };
  for (const std::size_t cell : cells) {
    const std::vector<Ranked> edges = longest_first(cell);
    for (const Ranked& each : edges) {
      if (mesh.shape(cell) == CellShape::simplex && each.first > 0.75F * edges.front().first) halve(each);
    }
  }
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
      if (mesh.shape(cell) == CellShape::hex ||
          std::ranges::none_of(mesh.vertices_of(cell), [&](Index vertex) { return touched[vertex]; }))
        continue;
      const std::vector<Ranked> edges = longest_first(cell);
      if (std::ranges::any_of(edges, [&](const Ranked& each) { return halved.contains(each); }))
        grew = halve(edges.front()) || grew;
    }
  }
  const auto cuts = transformed(halved, [](const Ranked& each) { return std::pair(each.second, 0.5); });
  return with_split_edges(raw_mesh_of(mesh), cuts);
}

}  // namespace dgwave
