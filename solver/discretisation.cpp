#include "solver/discretisation.hpp"

#include "kernels/problem/energy.hpp"
#include "solver/advice.hpp"
#include "solver/observe/monitoring.hpp"
#include "solver/observe/responses.hpp"
#include "solver/scene/conductors.hpp"
#include "solver/sources/fields.hpp"
#include "solver/sources/loads.hpp"
#include "solver/space/cubature.hpp"
#include "solver/space/impedance.hpp"
#include "solver/space/points.hpp"
#include "solver/time/time_plan.hpp"

namespace dgwave {
namespace {

bool needs_rule(const Model& model, const Media& media) {
  return model.pml || !media.special_cells().empty() || model.far_field || !model.flux_surfaces.empty() ||
         std::any_of(model.walls.begin(), model.walls.end(), [](const Wall& wall) { return wall.signal; }) ||
         std::any_of(model.sources.begin(), model.sources.end(),
                     [](const Source& source) { return source.wave; });
}

/// Warns if a conductor shortens the step.
SpectralBound find_limit(Discretisation& d) {
  std::vector<Stiffness> materials = stiffness_of_rows(d);
  for (const Index cell : d.media.special_cells()) {
    const Stiffness& own = materials[d.media.row(cell)];
    d.unevenness = std::max(
        {d.unevenness, own.speed / d.scales.of(d.medium(cell)).speeds[0], std::exp(own.contrast / 2)});
  }
  SpectralBound limit = spectral_bound(d.problem.op, d.element, materials);
  const Index stiffest = d.assignment.material(limit.element);
  if (materials[d.media.row(limit.element)].damping == 0) return limit;
  for (Stiffness& material : materials) material.damping = 0;
  const double cost = limit.rate / spectral_bound(d.problem.op, d.element, materials).rate;
  if (cost > 1.25) {
    d.warnings.push_back(
        {"materials." + d.model.materials[stiffest].group + ".conductivity",
         fmt::format("this conductor divides the time step by {:.3g}, and the run takes that many times as "
                     "long. If the field inside it does not matter, give its surface a `pec` boundary and "
                     "remove its conductivity.",
                     cost)});
    limit.typical_rate *= cost;  // so that no element is blamed for it
  }
  return limit;
}

PmlCoefficients pml_of(const Discretisation& d, const Continuation* earlier) {
  if (earlier == nullptr) return make_pml(d, d.arrangement.pml);
  return earlier->pml ? *earlier->pml : make_pml(d, plan_of_unrecorded_pml(d));
}

/// The unit that makes the largest field or load about one.
double unit_of_flow(const Discretisation& d) {
  double largest = 0;
  const auto include = [&](std::size_t /*first*/, std::span<const double> values) {
    for (const double value : values) largest = std::max(largest, std::abs(value));
  };
  include(0, d.problem.loads.values);
  interpolate_initial(d, include);
  interpolate_plane_waves(d, include);
  if (!(largest < 1e100))
    refuse("sources", "the sources or initial fields are too strong to compute with. Check their units.");
  return largest > 1e-100 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

/// Sets the unit of flow, which was 1 until now.
void normalise(Discretisation& d, double flow) {
  Loads& loads = d.problem.loads;
  d.scales.flow = flow;
  for (double& value : loads.values) value /= flow;
  for (double& value : d.problem.monitors.peaks.wave_states) value /= flow;
  const Operator& op = d.problem.op;
  for (std::size_t load = 0; load < loads.elements.size(); ++load) {
    const double energy =
        element_energy(op, loads.elements[load], &loads.values[load * op.element_values()], 1);
    d.excitations[loads.signals[load]].load_norm += std::sqrt(2 * energy);
  }
}

}  // namespace

Discretisation::Discretisation(const Model& the_model, Mesh& the_mesh, const Continuation* earlier)
    : model(the_model),
      mesh(the_mesh),
      traits(traits_of(model.equation, mesh.dim)),
      drives(drives_of(model)),
      arrangement(arrange(model, the_mesh, drives, earlier != nullptr)),
      locator(mesh),
      pml(model, mesh, arrangement.periods),
      assignment(model, mesh, pml),
      media(model, mesh, assignment, pml),
      element(mesh.dim, model.order),
      scales(choose_scales(mesh, media)),
      first_end(earlier != nullptr ? earlier->first_end : model.end),
      perfect_conductors(find_perfect_conductors(scene(), first_end, warnings)),
      resolution(resolution_of(scene(), [&](std::size_t cell) { return is_perfect(cell); })),
      initial_frequencies(initial_band(scene())) {
  assignment.require_whole(locator, warnings);
  if (needs_rule(model, media)) rule.emplace(mesh, element, model.order);
  problem.op = assemble(*this);
  problem.states = model.snapshot_interval ? 3 : 2;

  limit = find_limit(*this);
  wall_fits = fit_walls(*this, earlier != nullptr ? &earlier->wall_fits : nullptr, warnings);
  attach_walls(*this);
  if (model.pml) pml_coefficients = pml_of(*this, earlier);
  problem.cubature = assemble_cubature(*this);
  incidence = Incidence(*this);
  incidence.time_first_contact(*this, drives);
  problem.loads = make_loads(*this, excitations);
  schedule_steps(*this, earlier);

  problem.monitors = make_monitors(*this, warnings);
  problem.probes = make_probes(*this, unlit_shares);
  require_finite_exact(*this);
  normalise(*this, earlier != nullptr ? earlier->flow : unit_of_flow(*this));
  advise(*this, warnings);
  if (model.room) vet_room_source(*this, warnings);
}

std::vector<Field> Discretisation::recorded_fields() const {
  std::vector<Field> fields = traits.fields;
  for (int axis = 0; model.displacement && axis < mesh.dim; ++axis)
    fields.push_back({std::string("u") + "xyz"[axis], "m", false, "u", axis, 3});
  return fields;
}

}  // namespace dgwave
