#include "io/msh_file.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {

void write_msh(const Mesh& mesh, const Path& file) {
  if (!mesh.curvature.offsets.empty())
    refuse("mesh.order", "a curved mesh cannot be saved. Set `order: 1`, or save it from Gmsh.");
  std::string text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n";
  std::vector<std::string> lines;
  const auto end_section = [&](const char* name) {
    text += fmt::format("${0}\n{1}\n{2}$End{0}\n", name, lines.size(), fmt::join(lines, ""));
    lines.clear();
  };
  for (const int dim : {mesh.dim - 1, mesh.dim}) {
    for (Group group : dim == mesh.dim ? mesh.groups.regions : mesh.groups.surfaces) {
      std::ranges::replace_if(
          group.name, [](char c) { return c == '"' || c == '\n' || c == '\r'; }, '_');
      if (!group.name.empty()) lines.push_back(fmt::format("{} {} \"{}\"\n", dim, group.number, group.name));
    }
  }
  end_section("PhysicalNames");
  for (const Point& vertex : mesh.vertices)
    lines.push_back(fmt::format("{} {} {} {}\n", lines.size() + 1, vertex[0], vertex[1], vertex[2]));
  end_section("Nodes");
  // The format repeats an element for each group that it is in.
  const auto add = [&](int dim, CellShape shape, std::vector<Index> corners, Index label) {
    // Gmsh's numbers of the line, the triangle and the tetrahedron, and of the line, the quadrangle and the
    // hexahedron.
    const int type = (shape == CellShape::simplex ? std::array{1, 2, 4} : std::array{1, 3, 5})[dim - 1];
    for (Index& vertex : corners) ++vertex;
    for (const int group : label == 0 ? std::vector{0} : mesh.groups.labels[label])
      lines.push_back(fmt::format("{} {} 2 {} {} {}\n", lines.size() + 1, type, group, std::max(group, 1),
                                  fmt::join(corners, " ")));
  };
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    std::vector<Index> corners(mesh.vertices_of(cell).begin(), mesh.vertices_of(cell).end());
    if (mesh.shape(cell) == CellShape::hex) {
      const std::vector<int> order =
          mesh.dim == 2 ? std::vector{0, 2, 3, 1} : std::vector{0, 4, 6, 2, 1, 5, 7, 3};
      std::ranges::transform(order, corners.begin(), [&](int corner) { return mesh.cells[cell][corner]; });
    } else if (!cell_geometry(mesh, cell).right_handed) {
      std::swap(corners[0], corners[1]);
    }
    add(mesh.dim, mesh.shape(cell), corners, mesh.cell_labels[cell]);
  }
  for (Index face = 0; face < mesh.face_labels.size(); ++face) {
    const Index beyond = mesh.neighbours[face];
    if (mesh.face_labels[face] == 0) continue;
    std::vector<Index> loop = face_loop(mesh, face);
    if (mesh.has_two_labels(face)) {
      std::ranges::reverse(loop);
      add(2, mesh.shape(cell_of(face)), loop, mesh.face_labels[face]);
    } else if (beyond > face || mesh.neighbours[beyond] != face) {  // a mortar's pieces stand for it
      add(mesh.dim - 1, mesh.shape(cell_of(face)), loop, mesh.face_labels[face]);
    }
  }
  end_section("Elements");
  replace_file(file, text);
}

}  // namespace dgwave
