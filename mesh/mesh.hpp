// A mesh of triangles or tetrahedra, as a plain value.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/link.hpp"
#include "mesh/point.hpp"

namespace dgwave {

using Index = std::uint32_t;
constexpr Index no_index = ~Index{0};

/// A link must fit an Index.
constexpr std::size_t max_cells = 500'000'000;

/// The vertices of a cell or a face; entries that it does not need are no_index.
using Corners = std::array<Index, 4>;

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

struct Grouping {
  std::vector<Group> regions, surfaces;  // by ascending number
  /// A label stands for the set of groups that a cell or face is in: ascending numbers. Label 0 is none.
  std::vector<std::vector<int>> labels{{}};
};

/// How far the nodes of curved cells lie from where those of a straight cell would.
struct Curvature {
  int order = 1;
  std::vector<Index> places;   // [cell]: among the curved ones, or no_index; empty if none is curved
  std::vector<Point> offsets;  // [curved cell][node of the Lattice]
};

/// As read: in any order and orientation, perhaps with repeats.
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

/// Vertices ascend within each cell, so two cells list the vertices of a shared face alike; the price is
/// that cells have either orientation. Face f lies opposite vertex f.
struct Mesh {
  int dim = 0;
  std::vector<Point> vertices;
  std::vector<Corners> cells;  // as built, each aligned run of 2^n is compact in space
  std::vector<std::uint64_t> cell_numbers;
  std::vector<Index> cell_labels;
  std::vector<Index> neighbours;   // [link]: the same for the face beyond, or no_index
  std::vector<Index> face_labels;  // [link]
  Grouping groups;
  Bounds bounds;
  Curvature curvature;

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  [[nodiscard]] const Point& corner(std::size_t cell, int vertex) const {
    return vertices[cells[cell][vertex]];
  }
  [[nodiscard]] bool is_curved(std::size_t cell) const {
    return !curvature.places.empty() && curvature.places[cell] != no_index;
  }
  /// Whether dgwave added it outside the user's mesh, which alone `bounds` are of.
  [[nodiscard]] bool is_added(std::size_t cell) const { return cell_numbers[cell] == 0; }
  [[nodiscard]] int face_count(std::size_t /*cell*/) const { return dim + 1; }
  [[nodiscard]] Links faces_of(std::size_t cell) const { return {cell, face_count(cell)}; }
  /// Whether the face beyond has other vertices.
  [[nodiscard]] bool is_periodic(std::size_t face) const {
    const Index beyond = neighbours[face];
    const auto first = [&](std::size_t of) { return cells[cell_of(of)][face_of(of) == 0 ? 1 : 0]; };
    return beyond != no_index && first(face) != first(beyond);
  }
  [[nodiscard]] bool is_boundary(std::size_t face) const {
    return neighbours[face] == no_index && face_of(face) < face_count(cell_of(face));
  }
};

/// Orders and connects the cells. Refuses a mesh that is not valid, saying where.
Mesh build_mesh(RawMesh raw);

/// The inverse, but for the order.
RawMesh raw_mesh_of(const Mesh& mesh);

/// Puts the cells in the order of their ranks; equals keep theirs.
void sort_cells(Mesh& mesh, const std::vector<int>& ranks);

/// Those in any of the groups, as a link; an interior face is listed from both sides.
std::vector<Index> faces_in(const Mesh& mesh, const std::vector<int>& groups);

}  // namespace dgwave
