#include "solver/scene/fronts.hpp"

#include <numbers>

#include "core/lists.hpp"
#include "mesh/geometry.hpp"
#include "solver/model/anisotropy.hpp"

namespace dgwave {
namespace {

/// As a front meets it, before its poles have slowed it.
Medium medium_at(const Scene& scene, Index cell, const Point& point) {
  Medium medium = scene.media.is_graded(cell) ? scene.media.given_at(scene.model.materials, cell, point)
                                              : scene.medium(cell);
  medium.speeds[0] *= std::exchange(medium.index, 1);
  return medium;
}

PointState response_to(const Scene& scene, const Medium& medium, const PointState& flux) {
  const Equation equation = scene.model.equation;
  const bool anisotropic = !medium.tensor.empty();
  const std::vector<double> row = anisotropic ? Anisotropy(equation, scene.mesh.dim).coefficients(medium)
                                              : scene.traits.coefficients(medium, scene.mesh.dim);
  return physics_of(equation, scene.mesh.dim).respond(row.data(), anisotropic, flux);
}

/// A derivative in time of the initial fields, with what conduction and poles first add to it.
PointState derivative(const Scene& scene, int order, Index cell, const Point& point, double step) {
  if (order == 0) return initial_state(scene.model, point);
  const int dim = scene.mesh.dim;
  const PointPhysics physics = physics_of(scene.model.equation, dim);
  PointState sum{};
  for (int axis = 0; axis < dim; ++axis) {
    Point way{};
    way[axis] = step;
    sum = sum +
          physics.flux(0.5 / step / step * way, derivative(scene, order - 1, cell, point - way, step) -
                                                    derivative(scene, order - 1, cell, point + way, step));
  }
  const Medium medium = medium_at(scene, cell, point);
  sum = response_to(scene, medium, sum);
  if (medium.damping == 0 && medium.loss.poles.empty()) return sum;
  const fitting::Rates rates = fitting::PassiveSum{1, medium.damping, medium.loss.poles}.rates();
  // The second term is doubled, since a trace within a plasma is weak beside this front.
  const PointState loss =
      rates.damping * derivative(scene, order - 1, cell, point, step) +
      (order == 2 ? 2 * rates.turning * rates.turning : 0) * initial_state(scene.model, point);
  for (int i = 0; i < scene.fields(); ++i) sum[i] -= scene.traits.fields[i].is_force ? loss[i] : 0;
  return sum;
}

/// From a face to the other of its periodic pair, or else zero.
Point shift_beyond(const Scene& scene, Index face) {
  const Point way = face_centre(scene.mesh, scene.mesh.neighbours[face]) - face_centre(scene.mesh, face);
  for (const Point& period : scene.periods) {
    for (const Point& shift : {period, -1 * period}) {
      if (norm(way - shift) < 1e-3 * norm(period)) return shift;
    }
  }
  return {};
}

double impedance_of(const room::Surface& surface, const Medium& fluid, double frequency) {
  const double reflection =
      room::Target(surface, {fluid.inertia, fluid.speeds[0]}).reflection(frequency).real();
  return fluid.inertia * fluid.speeds[0] * (1 + reflection) / std::max(0.0, 1 - reflection);
}

}  // namespace

double Front::share_above(double frequency) const {
  const int power = 2 * order + 1;
  return strength / (std::numbers::pi * power * std::pow(2 * std::numbers::pi * frequency, power));
}

std::array<Front, 3> strongest_fronts(const Scene& scene, const InitialBand& band) {
  const Mesh& mesh = scene.mesh;
  const std::vector<Wall>& walls = scene.model.walls;
  const std::vector<double> impedances = transformed(walls, [&](const Wall& wall) {
    return wall.surface ? impedance_of(*wall.surface, scene.media.of_first_cell(), band.top) : 0;
  });
  const PointPhysics physics = physics_of(scene.model.equation, mesh.dim);
  std::array<Front, 3> fronts{{{0}, {1}, {2}}};
  const auto look_at = [&](Index face) {
    const Index cell = cell_of(face), wall = scene.assignment.wall(face);
    if (wall == no_index && mesh.is_boundary(face)) return;  // which is refused later
    const Index other = wall == no_index ? cell_of(mesh.neighbours[face]) : cell;
    const Point shift = wall == no_index && !scene.periods.empty() ? shift_beyond(scene, face) : Point{};
    if (wall != no_index
            ? walls[wall].signal || scene.pml.is_behind(face)
            : shift == Point{} && scene.assignment.material(other) == scene.assignment.material(cell))
      return;
    const bool ends = wall != no_index || scene.media.is_opaque(other);
    const Point at = face_centre(mesh, face), inward = normalised(inward_at(mesh, face));
    const Medium here = medium_at(scene, cell, at), there = medium_at(scene, other, at + shift);
    const auto impedance_there = [&](std::size_t wave, double own) {
      if (!ends) return there.inertia * there.speeds[wave];
      // A metal's impedance rises with the frequency, and a front's is well above the band.
      if (const std::optional<Medium> metal = wall == no_index ? there : walls[wall].metal)
        return std::abs(metal->impedance(2 * std::numbers::pi * 8 * band.top));
      return walls[wall].surface ? impedances[wall] : impedance_beyond(walls[wall].exterior, own);
    };
    std::array<Coupling<double>, 2> couplings{};
    for (std::size_t wave = 0; wave < here.speeds.size(); ++wave) {
      const double own = here.inertia * here.speeds[wave];
      couplings[wave] = coupling_of(own, impedance_there(wave, own));
    }
    for (Front& front : fronts) {
      // The differences must stay on their side of the face, and above rounding.
      const double step = here.speeds[0] / band.top * std::array{1e-9, 1e-7, 2e-5}[front.order];
      PointState jump = derivative(scene, front.order, cell, at + 3 * step * inward, step);
      if (!ends) jump = jump - derivative(scene, front.order, other, at + shift - 3 * step * inward, step);
      // The front is the part of the upwind flux's correction that travels.
      jump = physics.flux(1 / here.speeds[0] * inward,
                          physics.upwind(&couplings[0].force_by_force, -1 * inward, jump));
      const double square = scene.energy_in(cell, response_to(scene, here, jump));
      // A coarse curved face is not quite where the fields fit it.
      const double slack =
          mesh.is_curved(cell) ? 0.03 * std::pow(2 * std::numbers::pi * band.top, front.order) : 0;
      // A flat front keeps its height while the rest of the waves spreads across the domain, and
      // outweighs them most near a wall.
      const double strength =
          4 * square * here.speeds[0] * std::pow(band.volume, 1 - 1.0 / mesh.dim) / band.energy;
      if (square > slack * slack * band.energy / band.volume && strength > front.strength)
        front = {front.order, strength, at};
    }
  };
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (!mesh.is_added(cell) && !scene.media.is_opaque(cell))
      std::ranges::for_each(mesh.faces_of(cell), look_at);
  }
  return fronts;
}

}  // namespace dgwave
