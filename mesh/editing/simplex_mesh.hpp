// A mesh of straight simplices that can be changed locally.
#pragma once

#include <functional>
#include <utility>

#include "mesh/mesh.hpp"
#include "mesh/simplex_measures.hpp"

namespace dgwave {

/// A cell, a face, an edge or a vertex. The entries that it does not need are no_index, and come last.
using Simplex = std::array<Index, 4>;

constexpr Simplex simplex_of(Index a, Index b = no_index, Index c = no_index) { return {a, b, c, no_index}; }
inline bool has_corner(const Simplex& simplex, Index vertex) {
  return simplex[0] == vertex || simplex[1] == vertex || simplex[2] == vertex || simplex[3] == vertex;
}
inline bool has_all(const Simplex& simplex, const Simplex& part) {
  return std::ranges::all_of(part,
                             [&](Index vertex) { return vertex == no_index || has_corner(simplex, vertex); });
}
inline std::span<const Index> corners_of(const Simplex& simplex) {
  return {simplex.begin(), std::ranges::find(simplex, no_index)};
}
/// What lies opposite a corner, ascending.
inline Simplex without(Simplex simplex, int corner) {
  simplex[corner] = no_index;
  std::ranges::sort(simplex);
  return simplex;
}
inline Simplex replaced(Simplex simplex, Index old, Index vertex) {
  *std::ranges::find(simplex, old) = vertex;
  return simplex;
}

/// The points x with normal . x = offset.
struct Plane {
  Point normal;
  double offset;
  double area = 0;        // of the surface that it stands for
  bool is_round = false;  // one of many narrow ones that stand for a curved surface

  [[nodiscard]] double height(const Point& point) const { return dot(normal, point) - offset; }
};

/// Simplices of one dimension, by the vertices that they have. Numbers are never reused.
class SimplexSet {
 public:
  struct Item {
    Simplex corners;
    Index tag;
    bool is_fixed = false;
  };

  [[nodiscard]] Index size() const { return static_cast<Index>(items_.size()); }
  [[nodiscard]] bool has(Index number) const { return items_[number].corners[0] != no_index; }
  [[nodiscard]] const Item& operator[](Index number) const { return items_[number]; }
  [[nodiscard]] std::span<const Index> at(Index vertex) const {
    return vertex < by_vertex_.size() ? std::span(by_vertex_[vertex]) : std::span<const Index>();
  }
  /// Those that have all the corners of `core`.
  [[nodiscard]] std::vector<Index> star(const Simplex& core) const;
  /// The first of those, other than `except`; or no_index.
  [[nodiscard]] Index find(const Simplex& core, Index except = no_index) const;

  void add(const Item& item);
  void remove(Index number);
  void mark(Index number, Index tag, bool is_fixed) {
    items_[number] = {items_[number].corners, tag, is_fixed};
  }
  /// As SimplexMesh::cone. The first piece of each keeps its number.
  void cone(const Simplex& core, Index apex);

 private:
  std::vector<Index>& list_of(Index vertex);

  std::vector<Item> items_;
  std::vector<std::vector<Index>> by_vertex_;
};

struct SimplexMesh {
  struct Vertex {
    Point at;
    double size = 0;              // that the cells there should have, as Gmsh counts it
    std::vector<Index> planes{};  // that it should lie on, the largest first
    bool is_pinned = false;
  };

  int dim = 3;
  std::vector<Vertex> vertices;
  SimplexSet cells;  // right-handed; a tag is a label of regions
  SimplexSet walls;  // boundaries, interfaces and sheets; a tag is a label of surfaces
  std::vector<Plane> planes;
  bool walls_are_closed = false;  // to waves, all of them

  [[nodiscard]] Point centre(const Simplex& simplex) const;
  /// Negative for a cell that is left-handed.
  [[nodiscard]] double measure(const Simplex& cell) const;
  /// Its length is the face's measure.
  [[nodiscard]] Point area_vector(const Simplex& face) const;

  void add_cell(Simplex corners, Index tag);
  void add_plane(Index vertex, Index plane);

  /// The one change from which all others are made: in every cell and wall around `core`, each corner of
  /// `core` in turn gives way to `apex`. A new apex splits the core. An old one collapses a vertex into it,
  /// or flips an edge or a face away.
  void cone(const Simplex& core, Index apex);
  /// Gives the new vertex.
  Index split(const Simplex& edge, double part);
  /// Takes away the cells below that inradius which lie flat against a boundary or a sheet, where no collapse
  /// reaches. Gives whether there were any.
  bool peel_flat_cells(double inradius);

  /// Gives the vertices the planes of those walls, and where a wall ends or its label changes within a plane,
  /// one across it. That is `border(ridge)`, or else the one through that edge of the wall.
  void hold_to_walls(const std::vector<Index>& plane_of_wall,
                     const std::function<Index(const Simplex&)>& border);

  /// Appends its cells and labelled walls. The vertices keep their numbers.
  void export_to(RawMesh& raw) const;
};

inline SimplexMeasures measures_of(const SimplexMesh& mesh, const Simplex& cell) {
  std::array<Point, 4> corners{};
  for (int i = 0; i <= mesh.dim; ++i) corners[i] = mesh.vertices[cell[i]].at;
  return measures_of(mesh.dim, corners);
}
inline double simplex_size(const SimplexMesh& mesh, const Simplex& cell) {
  return measures_of(mesh, cell).size(mesh.dim);
}
inline double inradius_of(const SimplexMesh& mesh, const Simplex& cell) {
  return measures_of(mesh, cell).inradius;
}

/// By label. A wall with cells on both sides counts twice.
std::vector<double> wall_areas(const SimplexMesh& mesh);

}  // namespace dgwave
