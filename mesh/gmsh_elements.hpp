// The elements of Gmsh's current model.
#pragma once

#include "mesh/import.hpp"
#include "mesh/lattice.hpp"

namespace dgwave {

struct GmshElementType {
  explicit GmshElementType(int type);

  [[nodiscard]] bool is_simplex() const { return corners == dim + 1; }
  /// For a prism or a pyramid, that of the cells that it is split into.
  [[nodiscard]] CellShape shape() const {
    return !is_simplex() && corners == 1 << dim ? CellShape::hex : CellShape::simplex;
  }
  [[nodiscard]] bool must_split() const { return !is_simplex() && shape() == CellShape::simplex; }
  /// Not of one that must be split.
  [[nodiscard]] CellPoint place_of(int node) const;

  std::string name;
  int dim = 0, order = 0, nodes = 0, corners = 0;
  std::vector<double> coordinates;  // [node][dim]
};

/// Pairs of the dimension and a tag.
std::vector<std::pair<int, int>> entities(int dim);
/// Such as "Plane" or "Cone".
std::string entity_type(int dim, int entity);
std::vector<int> element_types(int dim, int entity = -1);

/// Which of the model's entities make the mesh.
enum class Entities {
  all,
  grouped_only,  // those in a physical group
  are_groups     // all, and each stands for the group of its number
};

/// Prisms and pyramids are split into tetrahedra. Refuses elements that it cannot take, by name.
RawMesh copy_gmsh_mesh(const MeshFile& file, Entities entities);

}  // namespace dgwave
