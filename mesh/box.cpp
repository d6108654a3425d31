#include "mesh/box.hpp"

#include <numeric>

#include "core/error.hpp"

namespace dgwave {
namespace {

using Grid = std::array<std::size_t, 3>;

template <class Visit>
void for_each_in(const Grid& counts, const Visit& visit) {
  for (std::size_t i = 0; i < counts[0]; ++i) {
    for (std::size_t j = 0; j < counts[1]; ++j) {
      for (std::size_t k = 0; k < counts[2]; ++k) visit(Grid{i, j, k});
    }
  }
}

/// Kuhn's simplices of one cell: each walks from the lowest corner to the highest, along the axes in one
/// order.
void add_simplices(RawMesh& mesh, const Grid& at, const Grid& counts, const Grid& strides) {
  const int dim = mesh.dim;
  std::array axes{0, 1, 2};
  do {
    Corners corners = corners_from({});
    corners[0] = static_cast<Index>(at[0] * strides[0] + at[1] * strides[1] + at[2]);
    for (int i = 0; i < dim; ++i) corners[i + 1] = corners[i] + static_cast<Index>(strides[axes[i]]);
    mesh.cells.push_back(corners);
    const auto add_face = [&](int without, int side) {
      mesh.faces.push_back(corners);
      mesh.faces.back()[without] = no_index;
      mesh.face_labels.push_back(side + 1);
    };
    if (at[axes[dim - 1]] == 0) add_face(dim, 2 * axes[dim - 1]);
    if (at[axes[0]] + 1 == counts[axes[0]]) add_face(0, 2 * axes[0] + 1);
  } while (dim == 3 ? std::next_permutation(axes.begin(), axes.end())
                    : std::next_permutation(axes.begin(), axes.end() - 1));
}

void add_hexahedron(RawMesh& mesh, const Grid& at, const Grid& counts, const Grid& strides) {
  const Topology& topology = topology_of(CellShape::hex, mesh.dim);
  Corners& corners = mesh.cells.emplace_back(corners_from({}));
  for (int i = 0; const CellPoint& place : topology.corners) {
    std::size_t vertex = 0;
    for (int axis = 0; axis < mesh.dim; ++axis)
      vertex += (at[axis] + std::lround(place[1 + axis])) * strides[axis];
    corners[i++] = static_cast<Index>(vertex);
  }
  for (int side = 0; side < 2 * mesh.dim; ++side) {
    if (at[side / 2] == (side % 2 == 0 ? 0 : counts[side / 2] - 1)) add_side(corners, side, mesh);
  }
}

}  // namespace

void add_side(const Corners& hexahedron, int side, RawMesh& mesh) {
  Corners& face = mesh.faces.emplace_back(corners_from({}));
  for (int i = 0; const int corner : topology_of(CellShape::hex, mesh.dim).faces[side])
    face[i++] = hexahedron[corner];
  mesh.face_labels.push_back(side + 1);
}

Grouping box_sides(int dim) {
  Grouping groups;
  for (int side = 0; side < 2 * dim; ++side) {
    groups.surfaces.push_back(
        {side + 1, fmt::format("{}{}", "xyz"[side / 2], side % 2 == 0 ? "min" : "max")});
    groups.labels.push_back({side + 1});
  }
  return groups;
}

RawMesh box_mesh(const Box& box) {
  if (box.elements() > max_cells) {
    refuse("mesh.box.cells", "the box would have {:.3g} elements; the limit is {}.", box.elements(),
           max_cells);
  }
  RawMesh mesh;
  mesh.dim = box.dim;
  mesh.groups = box_sides(box.dim);
  mesh.groups.regions = {{1, "domain"}};
  const Grid counts{box.cells[0], box.cells[1], box.dim == 3 ? box.cells[2] : 1};
  const Grid points{counts[0] + 1, counts[1] + 1, box.dim == 3 ? counts[2] + 1 : 1};
  for_each_in(points, [&](const Grid& at) {
    Point& vertex = mesh.vertices.emplace_back();
    for (int axis = 0; axis < box.dim; ++axis) {
      vertex[axis] = std::lerp(box.min[axis], box.max[axis],
                               static_cast<double>(at[axis]) / static_cast<double>(counts[axis]));
    }
  });
  mesh.cells.reserve(static_cast<std::size_t>(box.elements()));
  for_each_in(counts, [&](const Grid& at) {
    (box.shape == CellShape::hex ? add_hexahedron : add_simplices)(mesh, at, counts,
                                                                   {points[1] * points[2], points[2], 1});
  });
  mesh.cell_labels.assign(mesh.cells.size(), 1);
  mesh.cell_numbers.resize(mesh.cells.size());
  std::iota(mesh.cell_numbers.begin(), mesh.cell_numbers.end(), 1);
  return mesh;
}

}  // namespace dgwave
