#include "solver/absorber.hpp"

#include "core/text.hpp"
#include "mesh/periodic.hpp"
#include "solver/discretisation.hpp"
#include "solver/stretch.hpp"

namespace dgwave {
namespace {

/// The fastest wave comes back e^-16 times as strong, if it meets the layer head on.
constexpr double attenuation = 16;
/// The damping rises over this part of the layer, and then stays at its top.
constexpr double ramp = 0.4;
/// As parts of that top. Fields in a solid that die away within an element grow below a shift of 0.06, and
/// backward waves in a plate below a decay of 0.04.
constexpr double usual_shift = 0.08, usual_decay = 0.08;

/// As parts of the shift. Thin, ragged layers of tetrahedra grow at 0.9; at 0.1 little of such a layer is
/// left.
constexpr double usual_squeeze = 0.4, solid_squeeze = 0.3;

double integrated_profile(double depth) {
  return depth < ramp ? depth * depth / (2 * ramp) : depth - ramp / 2;
}

/// Each vertex's depth, where cells that reach out of the layer are left wholly as they are.
struct Depths {
  std::vector<double> by_vertex;
  double thickness = 1;  // of what that leaves, as a part of the whole
};

Depths usable_depths(const Discretisation& d, int side, const std::vector<Index>& first) {
  const Mesh& mesh = d.mesh;
  std::vector<bool> held(mesh.vertices.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if ((d.layer.sides_of(cell) >> side & 1) != 0) continue;
    for (int i = 0; i <= mesh.dim; ++i) held[first[mesh.cells[cell][i]]] = true;
  }
  Depths depths;
  double sum = 0, count = 0;
  for (std::size_t vertex = 0; vertex < held.size(); ++vertex) {
    const double depth = depths.by_vertex.emplace_back(d.layer.depth(side, mesh.vertices[vertex]));
    sum += held[vertex] ? depth : 0;
    count += held[vertex] && depth > 0 ? 1 : 0;
  }
  const double front = std::min(0.5, sum / std::max(1.0, count));
  depths.thickness = 1 - front;
  for (std::size_t vertex = 0; vertex < held.size(); ++vertex)
    depths.by_vertex[vertex] =
        held[first[vertex]] ? 0 : std::max(0.0, depths.by_vertex[vertex] - front) / depths.thickness;
  return depths;
}

/// Whether waves in a cell can run out of the mesh along an axis.
bool is_open_along(const Discretisation& d, Index cell, int axis) {
  if ((d.layer.sides_of(cell) >> 2 * axis & 3) != 0) return true;
  for (int face = 0; face <= d.mesh.dim; ++face) {
    const Index wall = d.assignment.wall(4 * cell + face);
    if (wall == no_index ? !d.mesh.is_periodic(4 * cell + face)
                         : d.model.walls[wall].exterior != Exterior::matched)
      continue;
    const Point inward = gradient_of(d.problem.op, cell, face);
    if (std::abs(inward[axis]) > 0.7 * norm(inward)) return true;
  }
  return false;
}

/// Whether some solid among a side's cells is held between surfaces that reflect well. Such a plate has waves
/// whose energy travels against their phase, and any perfectly matched layer amplifies those.
bool has_plate(const Discretisation& d, int side, const std::vector<Index>& cells) {
  constexpr double harmless_contrast = 2.5;
  for (int axis = 0; axis < d.mesh.dim; ++axis) {
    if (axis == side / 2) continue;
    Bounds all, open;  // of the solids' impedance for shear
    for (const Index cell : cells) {
      const Medium& medium = d.medium(cell);
      if (medium.is_fluid()) continue;
      const Point impedance{medium.inertia * medium.speeds.back(), 0, 0};
      all.include(impedance);
      if (is_open_along(d, cell, axis)) open.include(impedance);
    }
    if (all.min[0] < open.min[0] / harmless_contrast || all.max[0] > open.max[0] * harmless_contrast)
      return true;
  }
  return false;
}

}  // namespace

double Absorber::decay_at(const Layer& layer, const Point& point) const {
  double decay = 0;
  for (int side = 0; side < 6; ++side) decay += decays[side] * std::min(1.0, layer.depth(side, point) / ramp);
  return decay;
}

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& warnings) {
  Absorber absorber;
  if (!d.model.pml) return absorber;
  const Pml& pml = *d.model.pml;
  const bool elastic = d.model.equation == Equation::elastic;
  std::vector<Index> cells;
  std::array<std::vector<Index>, 6> by_side;
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    const int sides = d.layer.sides_of(cell);
    if (sides != 0) cells.push_back(cell);
    for (int side = 0; side < 6; ++side) {
      if ((sides >> side & 1) != 0) by_side[side].push_back(cell);
    }
  }

  absorber.moves.resize(d.mesh.vertices.size());
  const std::vector<Index> first = first_images(d.mesh);
  std::vector<std::string> damped;
  for (int side = 0; side < 6; ++side) {
    if (by_side[side].empty()) continue;
    const Depths depths = usable_depths(d, side, first);
    const double thickness = depths.thickness * pml.thickness;
    double speed = 0;
    for (const Index cell : by_side[side])
      speed = std::max(speed, d.medium(cell).speeds[0] * d.scales.time());
    const double top = attenuation * speed / (2 * thickness * integrated_profile(1));
    for (std::size_t vertex = 0; vertex < absorber.moves.size(); ++vertex) {
      absorber.moves[vertex][side / 2] +=
          (side % 2 == 0 ? -top : top) * thickness * integrated_profile(depths.by_vertex[vertex]);
    }
    absorber.shift = std::max(absorber.shift, usual_shift * top);
    if (elastic && !pml.damping && has_plate(d, side, by_side[side])) {
      damped.push_back(side_name(side));
      absorber.decays[side] = usual_decay * top;
    } else {
      absorber.decays[side] = pml.damping.value_or(0) * top;
    }
  }
  if (!damped.empty()) {
    warnings.push_back({"pml", fmt::format("a plate, or a layer of strong contrast, runs into the layer at "
                                           "{}. A pure PML would amplify some of its waves, so it is damped "
                                           "there, and echoes more. Set `damping` to choose: {} is used.",
                                           join(damped), usual_decay)});
  }

  keep_cells_unfolded(d.mesh, cells, (elastic ? solid_squeeze : usual_squeeze) * absorber.shift,
                      absorber.moves);
  for (const Index cell : cells) {
    for (const Point& row : stretch_of(d.mesh, absorber.moves, cell, cell_geometry(d.mesh, cell)).rows)
      absorber.fastest = std::max(absorber.fastest, 1.2 * (norm(row) + absorber.shift));
  }
  return absorber;
}

}  // namespace dgwave
