// A mesh of simplices, hexahedra or both, as a plain value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/link.hpp"
#include "core/lists.hpp"
#include "mesh/distribution.hpp"
#include "mesh/tiling.hpp"
#include "mesh/topology.hpp"

namespace dgwave {

using Index = std::uint32_t;
constexpr Index no_index = ~Index{0};

/// A link must fit an Index.
constexpr std::size_t max_cells = 500'000'000;

/// The vertices of a cell or a face; entries that it does not need are no_index.
using Corners = std::array<Index, 8>;

inline Corners corners_from(std::span<const Index> vertices) {
  Corners corners;
  corners.fill(no_index);
  std::ranges::copy(vertices, corners.begin());
  return corners;
}

inline int size_of(const Corners& corners) {
  return 8 - static_cast<int>(std::ranges::count(corners, no_index));
}

inline CellShape shape_of(const Corners& cell, int dim) {
  return cell[dim + 1] == no_index ? CellShape::simplex : CellShape::hex;
}

inline Corners ascending(Corners corners) {
  std::ranges::sort(corners);
  return corners;
}

/// Of a cell's face, in the face's own order.
inline Corners corners_on_face(const Corners& cell, const Topology& topology, int face) {
  Corners corners = corners_from({});
  for (int i = 0; const int corner : topology.faces[face]) corners[i++] = cell[corner];
  return corners;
}

/// Of a face in 3D, from its first three corners.
inline Point normal_of(const std::vector<Point>& vertices, const Corners& face) {
  return cross(vertices[face[1]] - vertices[face[0]], vertices[face[2]] - vertices[face[0]]);
}

inline Corners flipped(Corners face) {
  std::swap(face[1], face[2]);
  return face;
}

/// A Gmsh physical group.
struct Group {
  int number;
  std::string name;  // may be empty

  [[nodiscard]] std::string title() const { return name.empty() ? std::to_string(number) : name; }
};

/// The name that stands for every group not named.
inline const std::string default_group = "default";

/// A name as it is, or else a number, or else a name in another letter case.
std::vector<int> groups_called(const std::string& name, const std::vector<Group>& groups);

/// The group of all faces that come from a surface model. They are walls even between two elements, where
/// `default` then applies too, and walls that touch are no crack. One that is listed facing both ways has on
/// each side the groups that face it.
inline const std::string model_walls_group = "model_walls";

/// What became of a surface model, in metres.
struct ModelRecord {
  double tolerance = 0, volume = 0;
  double closed_area = 0;  // of gaps and holes
  double deviation = 0;    // the farthest that a wall's vertex lies from it
  std::size_t facets = 0, dropped_facets = 0;
  /// By the number of a group. Exposed is what faces the space before anything is simplified; a sheet counts
  /// twice.
  std::vector<double> drawn_areas{}, exposed_areas{};
};

struct Grouping {
  std::vector<Group> regions, surfaces;  // by ascending number
  /// A label stands for the set of groups that a cell or face is in: ascending numbers. Label 0 is none.
  std::vector<std::vector<int>> labels{{}};
  std::optional<ModelRecord> model{};
};

/// How far the nodes of curved cells lie from where those of a straight cell would.
struct Curvature {
  int order = 1;
  std::vector<Index> places;   // [cell]: among the curved ones, or no_index; empty if none is curved
  std::vector<Point> offsets;  // [curved cell][node of the Lattice]
  std::size_t stride = 0;      // between cells' offsets: the nodes of the largest shape

  [[nodiscard]] Point* of(std::size_t cell) { return &offsets[places[cell] * stride]; }
  [[nodiscard]] const Point* of(std::size_t cell) const { return &offsets[places[cell] * stride]; }
  /// Adds the next cell, which is straight if all its offsets are zero.
  void append(std::vector<Point> own) {
    const bool bent = std::ranges::any_of(own, [](const Point& offset) { return offset != Point{}; });
    places.push_back(bent ? static_cast<Index>(offsets.size() / stride) : no_index);
    own.resize(bent ? stride : 0);
    offsets.insert(offsets.end(), own.begin(), own.end());
  }
};

/// As read: in any order and orientation, perhaps with repeats. A hexahedron's corners are in some order that
/// cell_shape.hpp allows, and a face's in any.
struct RawMesh {
  int dim = 0;
  std::vector<Point> vertices;
  std::vector<Corners> cells;
  std::vector<std::uint64_t> cell_numbers;  // in the file, for messages
  std::vector<Index> cell_labels;
  std::vector<Corners> faces;  // those in a group
  std::vector<Index> face_labels;
  Grouping groups;
  Curvature curvature{};
};

/// Replaces each vertex of its cells and faces by `number_of(vertex)`.
template <class NumberOf>
void renumber_corners(RawMesh& raw, const NumberOf& number_of) {
  for (std::vector<Corners>* elements : {&raw.cells, &raw.faces}) {
    for (Corners& corners : *elements) {
      for (Index& vertex : corners) vertex = vertex == no_index ? no_index : number_of(vertex);
    }
  }
}

/// Leaves out the vertices that no cell or face has, and keeps the order of the rest.
void drop_unused_vertices(RawMesh& raw);

/// As built, vertices ascend within a simplex, so two list the vertices of a shared face alike; the price is
/// that they have either orientation. Face f lies opposite vertex f. Hexahedra are right-handed; see
/// hexahedra.hpp.
struct Mesh {
  int dim = 0;
  std::vector<Point> vertices;
  std::vector<Corners> cells;  // as built, each aligned run of 2^n is compact in space
  std::vector<std::uint64_t> cell_numbers;
  std::vector<Index> cell_labels;
  std::vector<Index> neighbours;   // [link]: the same for the face beyond, or no_index; see mortars.hpp
  std::vector<Index> face_labels;  // [link]
  Grouping groups;
  Bounds bounds;
  Curvature curvature;
  // Of a rank's part; see parts.hpp.
  Distribution distribution{}, vertex_distribution{};
  Tiling tiling{};

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  [[nodiscard]] std::size_t whole_size() const {
    return distribution.is_whole() ? size() : distribution.whole_count;
  }
  [[nodiscard]] bool owns(std::size_t cell) const { return distribution.owns(cell); }
  [[nodiscard]] const Point& corner(std::size_t cell, int vertex) const {
    return vertices[cells[cell][vertex]];
  }
  [[nodiscard]] bool is_curved(std::size_t cell) const {
    return !curvature.places.empty() && curvature.places[cell] != no_index;
  }
  /// Whether dgwave added it outside the user's mesh, which alone `bounds` are of.
  [[nodiscard]] bool is_added(std::size_t cell) const { return cell_numbers[cell] == 0; }
  [[nodiscard]] CellShape shape(std::size_t cell) const { return shape_of(cells[cell], dim); }
  [[nodiscard]] const Topology& topology(std::size_t cell) const { return topology_of(shape(cell), dim); }
  /// It looks at every cell.
  [[nodiscard]] bool has_hexahedra() const {
    return std::ranges::any_of(cells,
                               [&](const Corners& cell) { return shape_of(cell, dim) == CellShape::hex; });
  }
  [[nodiscard]] std::span<const Index> vertices_of(std::size_t cell) const {
    return std::span(cells[cell]).first(size_of(cells[cell]));
  }
  [[nodiscard]] int face_count(std::size_t cell) const { return dgwave::face_count(shape(cell), dim); }
  [[nodiscard]] Links faces_of(std::size_t cell) const { return {cell, face_count(cell)}; }
  [[nodiscard]] Corners face_corners(std::size_t face) const {
    return corners_on_face(cells[cell_of(face)], topology(cell_of(face)), face_of(face));
  }
  /// Whether the face beyond has none of its vertices.
  [[nodiscard]] bool is_periodic(std::size_t face) const {
    if (neighbours[face] == no_index) return false;
    const Corners own = face_corners(face), other = face_corners(neighbours[face]);
    return *std::ranges::find_first_of(own, other) == no_index;
  }
  /// Whether it is a surface model's sheet with other groups on its other side.
  [[nodiscard]] bool has_two_labels(std::size_t face) const {
    return dim == 3 && neighbours[face] != no_index &&
           groups.labels[face_labels[face]] != groups.labels[face_labels[neighbours[face]]] &&
           !is_periodic(face);
  }
  [[nodiscard]] bool is_boundary(std::size_t face) const {
    return neighbours[face] == no_index && face_of(face) < face_count(cell_of(face));
  }
};

/// Calls `visit(cell)`, on several threads if there are many. It must not throw.
template <class Visit>
void for_cells(const Mesh& mesh, const Visit& visit) {
#pragma omp parallel for schedule(static) if (mesh.size() > 20000)
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) visit(cell);
}

/// Those that pass such a test, ascending.
template <class Test>
std::vector<Index> cells_where(const Mesh& mesh, const Test& test) {
  std::vector<std::uint8_t> passed(mesh.size());
  for_cells(mesh, [&](std::size_t cell) { passed[cell] = test(cell) ? 1 : 0; });
  return numbers_where<Index>(mesh.size(), [&](Index cell) { return passed[cell] != 0; });
}

/// None of an empty list.
template <class T>
std::vector<T> gather(const std::vector<T>& values, const std::vector<Index>& order) {
  std::vector<T> gathered(values.empty() ? 0 : order.size());
  for (std::size_t i = 0; i < gathered.size(); ++i) gathered[i] = values[order[i]];
  return gathered;
}

/// Orders and connects the cells. Refuses a mesh that is not valid, saying where.
Mesh build_mesh(RawMesh raw);

/// The inverse, but for the order.
RawMesh raw_mesh_of(const Mesh& mesh);

/// Puts the cells in the order of their classes; equals keep theirs. A part also numbers them so in the
/// whole.
void sort_cells(Mesh& mesh, const std::vector<Index>& classes);

/// Puts a part's cells in the order of their numbers in the whole.
void sort_by_numbers(Mesh& mesh);

/// Those in any of the groups, as a link; an interior face is listed from both sides.
std::vector<Index> faces_in(const Mesh& mesh, const std::vector<int>& groups);

}  // namespace dgwave
