#include "solver/pml/coefficients.hpp"

#include "mesh/periodic.hpp"
#include "solver/discretisation.hpp"
#include "solver/pml/guides.hpp"
#include "solver/pml/stretch.hpp"

namespace dgwave {
namespace {

/// As parts of the shift. Thin, ragged layers of tetrahedra grow at 0.9; at 0.1 little of such a layer is
/// left.
constexpr double usual_squeeze = 0.4, solid_squeeze = 0.3;

/// Moves the vertices along one side's axis, and gives the highest rate.
double move_inside(const Discretisation& d, int side, double attenuation, std::vector<Point>& moves) {
  const UsableDepths depths = usable_depths(d.mesh, d.pml, side, first_images(d.mesh));
  const double thickness = depths.thickness * d.model.pml.value().thickness;
  double speed = 0;
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    if ((d.pml.sides_of(cell) >> side & 1) != 0)
      speed = std::max(speed, d.medium(cell).speeds[0] * d.scales.time());
  }
  const double top = top_rate(attenuation, speed, thickness);
  for (std::size_t vertex = 0; vertex < moves.size(); ++vertex)
    moves[vertex][side / 2] +=
        (side % 2 == 0 ? -top : top) * thickness * integrated_ramp(depths.by_vertex[vertex]);
  return top;
}

double move_outside(const Discretisation& d, int side, const std::vector<Slab>& slabs,
                    std::vector<Point>& moves) {
  const double sign = side % 2 == 0 ? -1 : 1;
  for (std::size_t vertex = 0; vertex < moves.size(); ++vertex) {
    double beyond = sign * (d.mesh.vertices[vertex][side / 2] - d.mesh.bounds.side(side));
    for (auto slab = slabs.begin(); slab != slabs.end() && beyond > slab->thickness / 2;
         beyond -= slab++->thickness)
      moves[vertex][side / 2] += sign * slab->rate * d.scales.time() * slab->thickness;
  }
  return std::ranges::max(slabs, {}, &Slab::rate).rate * d.scales.time();
}

Stretch stretch_in(const Discretisation& d, const PmlCoefficients& coefficients, Index cell) {
  return stretch_of(d.mesh, coefficients.moves, cell, cell_geometry(d.mesh, cell));
}

void damp_guides(const Discretisation& d, int side, PmlCoefficients& coefficients) {
  for (const auto& [face, rate] : find_guides(d.scene(), side)) {
    coefficients.guide_decays.resize(d.mesh.size());
    for (const Index cell : column_before(d.scene(), side, face)) {
      const double own = stretch_in(d, coefficients, cell).rows[side / 2][side / 2];
      coefficients.guide_decays[cell] =
          std::max(coefficients.guide_decays[cell], std::min(guide_damping * own, rate * d.scales.time()));
    }
  }
}

}  // namespace

double PmlCoefficients::decay_at(const PmlRegion& pml, std::size_t cell, const Point& point) const {
  double decay = guide_decays.empty() ? 0 : guide_decays[cell];
  for (int side = 0; side < 6; ++side)
    decay += decays[side] * std::min(1.0, pml.depth(side, point) / pml_ramp);
  return decay;
}

PmlCoefficients make_pml(const Discretisation& d, const PmlPlan& plan) {
  PmlCoefficients coefficients;
  coefficients.moves.resize(d.mesh.vertices.size());
  coefficients.shift = plan.shift * d.scales.time();
  for (int side = 0; side < 6; ++side) {
    if (!d.pml.has_side(side)) continue;
    const SidePlan& own = plan.sides[side];
    const double top = own.slabs.empty() ? move_inside(d, side, own.attenuation, coefficients.moves)
                                         : move_outside(d, side, own.slabs, coefficients.moves);
    coefficients.shift = std::max(coefficients.shift, least_shift * top);
    coefficients.decays[side] = own.damping * top;
  }
  std::vector<Index> cells;
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    if (d.pml.sides_of(cell) != 0) cells.push_back(cell);
  }
  keep_cells_unfolded(
      d.mesh, cells,
      (d.model.equation == Equation::elastic ? solid_squeeze : usual_squeeze) * coefficients.shift,
      coefficients.moves);
  for (const Index cell : cells) {
    for (const Point& row : stretch_in(d, coefficients, cell).rows)
      coefficients.fastest = std::max(coefficients.fastest, 1.2 * (norm(row) + coefficients.shift));
  }
  for (int side = 0; side < 6 && !d.model.pml.value().damping; ++side) {
    if (d.pml.is_outside(side)) damp_guides(d, side, coefficients);
  }
  return coefficients;
}

}  // namespace dgwave
