#include "solver/pml/coefficients.hpp"

#include "core/lists.hpp"
#include "mesh/periodic.hpp"
#include "solver/pml/backward.hpp"
#include "solver/pml/guides.hpp"
#include "solver/pml/stretch.hpp"

namespace dgwave {
namespace {

/// As parts of the shift. Thin, ragged layers of tetrahedra grow at 0.9; at 0.1 little of such a layer is
/// left.
constexpr double usual_squeeze = 0.4, solid_squeeze = 0.3;

/// Moves the vertices along one side's axis, and gives the highest rate.
double move_inside(const Scene& scene, double time_unit, int side, double attenuation,
                   std::vector<Point>& moves) {
  const UsableDepths depths = usable_depths(scene.mesh, scene.pml, side, first_images(scene.mesh));
  const double thickness = depths.thickness * scene.model.pml.value().thickness;
  double speed = 0;
  for (Index cell = 0; cell < scene.mesh.size(); ++cell) {
    if ((scene.pml.sides_of(cell) >> side & 1) != 0)
      speed = std::max(speed, scene.medium(cell).speeds[0] * time_unit);
  }
  const double top = top_rate(attenuation, scene.mesh.distribution.max(speed), thickness);
  for (std::size_t vertex = 0; vertex < moves.size(); ++vertex)
    moves[vertex][side / 2] +=
        (side % 2 == 0 ? -top : top) * thickness * integrated_ramp(depths.by_vertex[vertex]);
  return top;
}

double move_outside(const Scene& scene, double time_unit, int side, const std::vector<Slab>& slabs,
                    std::vector<Point>& moves) {
  const double sign = side % 2 == 0 ? -1 : 1;
  for (std::size_t vertex = 0; vertex < moves.size(); ++vertex) {
    double beyond = sign * (scene.mesh.vertices[vertex][side / 2] - scene.mesh.bounds.side(side));
    for (auto slab = slabs.begin(); slab != slabs.end() && beyond > slab->thickness / 2;
         beyond -= slab++->thickness)
      moves[vertex][side / 2] += sign * slab->rate * time_unit * slab->thickness;
  }
  return std::ranges::max(slabs, {}, &Slab::rate).rate * time_unit;
}

Stretch stretch_in(const Scene& scene, const PmlCoefficients& coefficients, Index cell) {
  return stretch_of(scene.mesh, coefficients.moves, cell, cell_geometry(scene.mesh, cell));
}

void damp_guides(const Scene& scene, double time_unit, int side, PmlCoefficients& coefficients) {
  for (const auto& [face, guide] : find_guides(scene, side)) {
    coefficients.guide_decays.resize(scene.mesh.size());
    for (const Index cell : column_before(scene, side, face)) {
      const double own = stretch_in(scene, coefficients, cell).rows[side / 2][side / 2];
      coefficients.guide_decays[cell] =
          std::max(coefficients.guide_decays[cell],
                   time_unit * guide.growth.damping(own / time_unit, coefficients.shift / time_unit));
    }
  }
}

void damp_backward_waves(const Scene& scene, const std::vector<Index>& cells, PmlCoefficients& coefficients) {
  std::array<double, 6> shares{};
  for (int side = 0; side < 6; ++side)
    shares[side] = scene.pml.has_side(side) ? backward_share(scene, side) : 0;
  if (shares == std::array<double, 6>{}) return;
  coefficients.guide_decays.resize(scene.mesh.size());
  for (const Index cell : cells) {
    const Stretch stretch = stretch_in(scene, coefficients, cell);
    double decay = 0;
    for (int side = 0; side < 6; ++side)
      decay += (scene.pml.sides_of(cell) >> side & 1) != 0 ? shares[side] * norm(stretch.rows[side / 2]) : 0;
    coefficients.guide_decays[cell] = std::max(coefficients.guide_decays[cell], decay);
  }
  coefficients.fastest += scene.mesh.distribution.max(std::ranges::max(coefficients.guide_decays));
}

}  // namespace

bool PmlCoefficients::damps(const PmlRegion& pml, std::size_t cell) const {
  for (int side = 0, sides = pml.sides_of(cell); side < 6; ++side) {
    if ((sides >> side & 1) != 0 && decays[side] > 0) return true;
  }
  return !guide_decays.empty() && guide_decays[cell] > 0;
}

double PmlCoefficients::decay_at(const PmlRegion& pml, std::size_t cell, const Point& point) const {
  double decay = guide_decays.empty() ? 0 : guide_decays[cell];
  for (int side = 0; side < 6; ++side)
    decay += decays[side] * std::min(1.0, pml.depth(side, point) / pml_ramp);
  return decay;
}

PmlCoefficients make_pml(const Scene& scene, double time_unit, const PmlPlan& plan) {
  PmlCoefficients coefficients;
  coefficients.moves.resize(scene.mesh.vertices.size());
  coefficients.shift = plan.shift * time_unit;
  coefficients.slabs = plan.thicknesses();
  for (int side = 0; side < 6; ++side) {
    if (!scene.pml.has_side(side)) continue;
    const SidePlan& own = plan.sides[side];
    const double top = own.slabs.empty()
                           ? move_inside(scene, time_unit, side, own.attenuation, coefficients.moves)
                           : move_outside(scene, time_unit, side, own.slabs, coefficients.moves);
    coefficients.shift = std::max(coefficients.shift, least_shift * top);
    coefficients.decays[side] = own.damping * top;
  }
  const auto cells = numbers_where<Index>(
      scene.mesh.size(), [&](Index cell) { return scene.mesh.owns(cell) && scene.pml.sides_of(cell) != 0; });
  const Distribution& distribution = scene.mesh.distribution;
  const bool unfolded = keep_cells_unfolded(
      scene.mesh, cells,
      (scene.model.equation == Equation::elastic ? solid_squeeze : usual_squeeze) * coefficients.shift,
      coefficients.moves);
  distribution.require_whole_if(unfolded, "its elements do not follow the front of the PML");
  for (const Index cell : cells) {
    for (const Point& row : stretch_in(scene, coefficients, cell).rows)
      coefficients.fastest = std::max(coefficients.fastest, 1.2 * (norm(row) + coefficients.shift));
  }
  coefficients.fastest = distribution.max(coefficients.fastest);
  for (int side = 0; side < 6 && !scene.model.pml.value().damping; ++side) {
    if (scene.pml.is_outside(side)) damp_guides(scene, time_unit, side, coefficients);
  }
  if (!scene.model.pml.value().damping) damp_backward_waves(scene, cells, coefficients);
  if (distribution.any(!coefficients.guide_decays.empty())) {
    coefficients.guide_decays.resize(scene.mesh.size());
    distribution.update_ring(coefficients.guide_decays);
  }
  return coefficients;
}

}  // namespace dgwave
