#include "solver/absorber.hpp"

#include <Eigen/Eigenvalues>
#include <numeric>

#include "solver/discretisation.hpp"

namespace dgwave {
namespace {
double knob(const char* name, double value) { return std::getenv(name) ? std::atof(std::getenv(name)) : value; }

/// For each vertex, one among its periodic images.
std::vector<Index> first_images(const Mesh& mesh) {
  std::vector<Index> first(mesh.vertices.size());
  std::iota(first.begin(), first.end(), 0);
  for (int round = 0; round < mesh.dim; ++round) {
    for (Index face = 0; face < mesh.neighbours.size(); ++face) {
      if (!mesh.is_periodic(face)) continue;
      for (Index i = 0; i < static_cast<Index>(mesh.dim); ++i) {
        const auto corner = [&](Index of) { return mesh.cells[of / 4][i < of % 4 ? i : i + 1]; };
        first[corner(face)] = std::min(first[corner(face)], first[corner(mesh.neighbours[face])]);
      }
    }
  }
  return first;
}

/// Of the stretched axes: the least that any direction is stretched, and that direction.
std::pair<double, Point> least_stretch(const Stretch& stretch) {
  Eigen::Matrix3d symmetric = Eigen::Matrix3d::Zero();
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      if (norm(stretch.rows[i]) > 0 && norm(stretch.rows[j]) > 0) symmetric(i, j) = (stretch.rows[i][j] + stretch.rows[j][i]) / 2;
    }
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(symmetric);
  const auto direction = solver.eigenvectors().col(0);
  return {solver.eigenvalues()[0], {direction[0], direction[1], direction[2]}};
}

/// A cell at the front of the layer, or a flat one, can be squeezed by the moves of its corners, and would amplify.
/// Each such cell has its corners' moves projected to where it is not, until none is left.
void keep_cells_unfolded(const Discretisation& d, const std::vector<Index>& cells, Absorber& absorber) {
  const Mesh& mesh = d.mesh;
  const std::vector<Index> first = first_images(mesh);
  const std::vector<Point> wanted = absorber.moves;
  std::vector<Point>& moves = absorber.moves;
  int sweep = 0, fixes = 0;
  for (bool changed = true; std::exchange(changed, false); ++sweep) {
    for (const Index cell : cells) {
      const CellGeometry geometry = cell_geometry(mesh, cell);
      for (const Index vertex : std::span(mesh.cells[cell]).first(mesh.dim + 1)) moves[vertex] = moves[first[vertex]];
      const auto [least, direction] = least_stretch(absorber.stretch(mesh, cell, geometry));
      if (least >= -absorber.shift / 2) continue;
      std::array<Point, 4> levers{};
      double square = 0;
      for (int i = 0; i <= mesh.dim; ++i) {
        for (int axis = 0; axis < mesh.dim; ++axis) {
          if (wanted[mesh.cells[cell][i]][axis] != 0) levers[i][axis] = direction[axis] * dot(direction, geometry.gradients[i]);
        }
        square += dot(levers[i], levers[i]);
      }
      for (int i = 0; i <= mesh.dim; ++i) {
        Point& move = moves[first[mesh.cells[cell][i]]];
        move = move - least / square * levers[i];
      }
      changed = true; ++fixes;
    }
  }
  if (getenv("XV")) fmt::print(stderr, "sweeps {} fixes {} of {}\n", sweep, fixes, cells.size());
}

}  // namespace

double Stretch::swelling(int power) const {
  if (power == 3) return dot(rows[0], cross(rows[1], rows[2]));
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    sum += power == 1 ? rows[i][i] : rows[i][i] * rows[j][j] - rows[i][j] * rows[j][i];
  }
  return sum;
}

/// The adjugate of I + z G has the coefficients C_k = j_k I - G C_(k - 1).
Point Stretch::moved(int power, const Point& gradient) const {
  Point found = gradient;
  for (int k = 1; k <= power; ++k)
    found = swelling(k) * gradient - (found[0] * rows[0] + found[1] * rows[1] + found[2] * rows[2]);
  return found;
}

Stretch Absorber::stretch(const Mesh& mesh, std::size_t cell, const CellGeometry& geometry) const {
  Stretch found;
  for (int vertex = 1; vertex <= mesh.dim && !moves.empty(); ++vertex) {
    const Point move = moves[mesh.cells[cell][vertex]] - moves[mesh.cells[cell][0]];
    for (int axis = 0; axis < 3; ++axis) found.rows[axis] = found.rows[axis] + move[axis] * geometry.gradients[vertex];
  }
  return found;
}

double Absorber::decay_at(const Layer& layer, const Point& point) const {
  double decay = 0;
  for (int side = 0; side < 6; ++side) decay += decays[side] * std::min(1.0, layer.depth(side, point) / knob("XP", .4));
  return decay;
}

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& /*warnings*/) {
  Absorber absorber;
  if (d.layer.empty()) return absorber;
  std::array<double, 6> speeds{};
  std::vector<Index> cells;
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    if (d.layer.sides_of(cell) != 0) cells.push_back(cell);
    for (int side = 0, sides = d.layer.sides_of(cell); sides != 0; ++side, sides >>= 1) {
      if (sides & 1) speeds[side] = std::max(speeds[side], d.medium(cell).speeds[0]);
    }
  }
  absorber.moves.resize(d.mesh.vertices.size());
  for (int side = 0; side < 6; ++side) {
    const double speed = speeds[side] * d.scales.time(), crossings = speed / d.model.pml->thickness, ramp = knob("XP", .4), top = knob("XR", 16) / 2 / (1 - ramp / 2) * crossings;
    for (std::size_t vertex = 0; vertex < absorber.moves.size(); ++vertex) {
      const double depth = d.layer.depth(side, d.mesh.vertices[vertex]);
      if (depth > 1e-6) absorber.moves[vertex][side / 2] = (side % 2 == 0 ? -1 : 1) * top * d.model.pml->thickness * (depth < ramp ? depth * depth / (2 * ramp) : depth - ramp / 2);
    }
    absorber.decays[side] = d.model.pml->damping.value_or(knob("XG", 0)) * top;
    absorber.shift = std::max(absorber.shift, knob("XA", d.model.equation == Equation::elastic ? 0.08 : 0.02) * top);
  }
  keep_cells_unfolded(d, cells, absorber);
  for (const Index cell : cells) {
    const Stretch stretch = absorber.stretch(d.mesh, cell, cell_geometry(d.mesh, cell));
    for (const Point& row : stretch.rows) absorber.fastest = std::max(absorber.fastest, norm(row));
  }
  absorber.fastest = knob("XF", 1.3) * (absorber.fastest + absorber.shift + 3 * *std::max_element(absorber.decays.begin(), absorber.decays.end()));
  return absorber;
}

}  // namespace dgwave
