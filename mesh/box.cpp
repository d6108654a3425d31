#include "mesh/box.hpp"

#include "core/error.hpp"
#include "core/lists.hpp"

namespace dgwave {
namespace {

using Grid = Columns::Place;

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

/// Gives the numbers of the vertices that the cells have, and numbers them among those.
std::vector<Index> keep_used_vertices(RawMesh& mesh, std::size_t all) {
  std::vector<bool> is_used(all);
  for (const Corners& corners : mesh.cells) {
    for (int i = 0; i < size_of(corners); ++i) is_used[corners[i]] = true;
  }
  auto used = numbers_where<Index>(all, [&](Index vertex) { return is_used[vertex]; });
  if (used.size() == all) return used;
  renumber_corners(mesh, [&](Index vertex) {
    return static_cast<Index>(std::ranges::lower_bound(used, vertex) - used.begin());
  });
  return used;
}

Columns columns_of(const Box& box) {
  return {box.min, box.max, {box.cells[0], box.cells[1], box.dim == 3 ? box.cells[2] : 1}};
}

void require_few(const Box& box) {
  if (box.elements() > max_cells) {
    refuse("mesh.box.cells", "the box would have {:.3g} elements; the limit is {}.", box.elements(),
           max_cells);
  }
}

}  // namespace

void add_side(const Corners& hexahedron, int side, RawMesh& mesh) {
  mesh.faces.push_back(corners_on_face(hexahedron, topology_of(CellShape::hex, mesh.dim), side));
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

RawMesh box_mesh(const Box& box, const CellChoice& choice) {
  require_few(box);
  RawMesh mesh;
  mesh.dim = box.dim;
  mesh.groups = box_sides(box.dim);
  mesh.groups.regions = {{1, "domain"}};
  const Columns columns = columns_of(box);
  const Grid& counts = columns.counts;
  const Grid points{counts[0] + 1, counts[1] + 1, box.dim == 3 ? counts[2] + 1 : 1};
  const Grid strides{points[1] * points[2], points[2], 1};
  const std::size_t each = static_cast<std::size_t>(box.elements()) / columns.size();
  Grid first{};
  if (choice.top_alone) first[box.dim - 1] = counts[box.dim - 1] - 1;
  if (choice.columns.empty() && !choice.top_alone) mesh.cells.reserve(each * columns.size());
  for_places(first, counts, [&](const Grid& at) {
    if (!choice.takes(columns.number_of(at))) return;
    (box.shape == CellShape::hex ? add_hexahedron : add_simplices)(mesh, at, counts, strides);
    for (std::size_t i = 1; i <= each; ++i) mesh.cell_numbers.push_back(each * columns.number_of(at) + i);
  });
  mesh.cell_labels.assign(mesh.cells.size(), 1);
  for (const Index number : keep_used_vertices(mesh, points[0] * strides[0])) {
    Point& vertex = mesh.vertices.emplace_back();
    for (int axis = 0; axis < box.dim; ++axis) {
      vertex[axis] = std::lerp(
          box.min[axis], box.max[axis],
          static_cast<double>(number / strides[axis] % points[axis]) / static_cast<double>(counts[axis]));
    }
  }
  return mesh;
}

Generator generator_of(const Box& box) {
  require_few(box);
  return {box.dim, box.elements(), columns_of(box),
          [box](const CellChoice& choice) { return box_mesh(box, choice); }};
}

}  // namespace dgwave
