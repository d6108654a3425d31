#include "mesh/hexahedra.hpp"

#include <algorithm>
#include <bit>

#include <tuple>

#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// Which old axis each new one runs along, and whether backwards.
struct Rotation {
  std::array<int, 3> axes{0, 1, 2};
  std::array<bool, 3> reversed{};

  [[nodiscard]] Lattice::Node old_node(const Lattice::Node& node, int dim, int order) const {
    Lattice::Node old{};
    for (int i = 0; i < dim; ++i) old[1 + axes[i]] = reversed[i] ? order - node[1 + i] : node[1 + i];
    return old;
  }
};

/// `directions` are the unit vectors along a cell's axes.
Rotation best_rotation(int dim, const std::array<Point, 3>& directions) {
  Rotation best, trial;
  double most = -HUGE_VAL;
  do {
    for (int signs = 0; signs < 1 << dim; ++signs) {
      std::array<Point, 3> turned{Point{}, Point{}, Point{0, 0, 1}};
      double alignment = 0;
      for (int i = 0; i < dim; ++i) {
        trial.reversed[i] = (signs >> i & 1) != 0;
        turned[i] = (trial.reversed[i] ? -1 : 1) * directions[trial.axes[i]];
        alignment += turned[i][i];
      }
      if (dot(turned[0], cross(turned[1], turned[2])) > 0 && alignment > most + 1e-9)
        std::tie(most, best) = std::pair(alignment, trial);
    }
  } while (std::next_permutation(trial.axes.begin(), trial.axes.begin() + dim));
  return best;
}

/// Lengths below this are rounding. The faces of two bricks must agree far better than any wave is resolved.
double rounding_in(const Mesh& mesh, std::size_t cell) {
  return 1e-10 * mean_edge(mesh, cell) + 4e-15 * norm(mesh.corner(cell, 0));
}

bool is_extruded_within(double rounding, const Mesh& mesh, std::size_t cell, int axis) {
  const int step = 1 << (mesh.dim - 1 - axis);
  Point along{};
  along[axis] = mesh.corner(cell, step)[axis] - mesh.corner(cell, 0)[axis];
  for (const int corner : mesh.topology(cell).faces[2L * axis]) {
    if (std::abs(mesh.corner(cell, corner)[axis] - mesh.corner(cell, 0)[axis]) > rounding ||
        norm(mesh.corner(cell, corner + step) - mesh.corner(cell, corner) - along) > rounding)
      return false;
  }
  if (!mesh.is_curved(cell)) return true;
  const Lattice& lattice = geometry_lattice(CellShape::hex, mesh.dim, mesh.curvature.order);
  const Point* offsets = mesh.curvature.of(cell);
  for (std::size_t i = 0; i < lattice.size(); ++i) {
    Lattice::Node first = lattice.nodes()[i];
    first[1 + axis] = 0;
    if (std::abs(offsets[i][axis]) > rounding ||
        norm(offsets[i] - offsets[lattice.number_of(first)]) > rounding)
      return false;
  }
  return true;
}

}  // namespace

void align_hexahedron(Mesh& mesh, std::size_t cell) {
  const int dim = mesh.dim;
  std::array<Point, 3> directions{};
  for (const auto& [from, to] : mesh.topology(cell).edges) {
    Point& sum = directions[dim - std::bit_width<unsigned>(from ^ to)];
    sum = sum + mesh.corner(cell, to) - mesh.corner(cell, from);
  }
  for (int axis = 0; axis < dim; ++axis) directions[axis] = normalised(directions[axis]);
  if (directions[0][0] + directions[1][1] + directions[2][2] > dim - 0.01) return;  // as most are
  const Rotation rotation = best_rotation(dim, directions);
  const auto renumber = [&](auto* values, int order) {
    const Lattice& lattice = geometry_lattice(CellShape::hex, dim, order);
    const std::vector before(values, values + lattice.size());
    for (std::size_t i = 0; i < lattice.size(); ++i)
      values[i] = before[lattice.number_of(rotation.old_node(lattice.nodes()[i], dim, order))];
  };
  renumber(mesh.cells[cell].data(), 1);
  if (mesh.is_curved(cell)) renumber(mesh.curvature.of(cell), mesh.curvature.order);
}

/// Vertices are matched by their ranks, which periodic images share.
unsigned turn_of(const Mesh& mesh, Index face) {
  const Corners own = mesh.face_corners(face), other = mesh.face_corners(mesh.neighbours[face]);
  const auto rank = [](const Corners& corners, int i) {
    return std::ranges::count_if(corners, [&](Index vertex) { return vertex < corners[i]; });
  };
  const auto image = [&](int corner) {
    unsigned found = 0;
    while (rank(other, static_cast<int>(found)) != rank(own, corner)) ++found;
    return found;
  };
  return image(0) | ((image(0) ^ image(1)) == 2 ? 4 : 0);
}

bool is_extruded_along(const Mesh& mesh, std::size_t cell, int axis) {
  return is_extruded_within(rounding_in(mesh, cell), mesh, cell, axis);
}

HexMap map_of(const Mesh& mesh, std::size_t cell) {
  if (mesh.is_curved(cell)) return HexMap::curved;
  const double rounding = rounding_in(mesh, cell);
  for (int axis = 0; axis < mesh.dim; ++axis) {
    if (!is_extruded_within(rounding, mesh, cell, axis)) return HexMap::trilinear;
  }
  return HexMap::brick;
}

}  // namespace dgwave
