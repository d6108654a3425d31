// The elements of Gmsh's current model.
#pragma once

#include "mesh/import.hpp"
#include "mesh/lattice.hpp"

namespace dgwave {

struct GmshElementType {
  explicit GmshElementType(int type);

  /// Of a line, a triangle or a tetrahedron.
  [[nodiscard]] Barycentric place_of(int node) const;

  std::string name;
  int dim = 0, order = 0, nodes = 0, corners = 0;
  std::vector<double> coordinates;  // [node][dim]
};

/// Pairs of the dimension and a tag.
std::vector<std::pair<int, int>> entities(int dim);
std::vector<int> element_types(int dim, int entity = -1);

/// Which of the model's entities make the mesh.
enum class Entities {
  all,
  grouped_only,  // those in a physical group
  are_groups     // all, and each stands for the group of its number
};

/// Refuses all but a mesh of triangles or tetrahedra.
RawMesh copy_gmsh_mesh(const MeshFile& file, Entities entities);

}  // namespace dgwave
