#include "solver/discretisation.hpp"

#include "kernels/energy.hpp"
#include "solver/accuracy.hpp"
#include "solver/advice.hpp"
#include "solver/conductors.hpp"
#include "solver/cubature.hpp"
#include "solver/fields.hpp"
#include "solver/impedance.hpp"
#include "solver/loads.hpp"
#include "solver/local_steps.hpp"
#include "solver/monitoring.hpp"
#include "solver/responses.hpp"
#include "solver/scheme.hpp"
#include "solver/stable_step.hpp"

namespace dgwave {
namespace {

bool needs_rule(const Model& model, const Media& media) {
  return model.pml || !media.special_cells().empty() || model.far_field || !model.flux_surfaces.empty() ||
         std::any_of(model.walls.begin(), model.walls.end(), [](const Wall& wall) { return wall.signal; }) ||
         std::any_of(model.sources.begin(), model.sources.end(),
                     [](const Source& source) { return source.wave; });
}

/// Warns if a conductor shortens the step.
StepLimit find_limit(Discretisation& d) {
  std::vector<Stiffness> materials = stiffness_of_rows(d);
  StepLimit limit = step_limit(d.problem.op, d.element, materials);
  const Index stiffest = d.assignment.material(limit.element);
  if (materials[d.media.row(limit.element)].damping == 0) return limit;
  for (Stiffness& material : materials) material.damping = 0;
  const double cost = limit.rate / step_limit(d.problem.op, d.element, materials).rate;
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

/// Fills in the steps from a schedule's start to the model's end.
Schedule divided(const Discretisation& d, Schedule schedule) {
  schedule.end = d.model.end;
  const double wanted = d.model.step.value_or(d.model.cfl * schedule.automatic_step);
  // A step that divides the end but for rounding is kept.
  const double steps = std::max(1.0, std::ceil((schedule.end - schedule.start) / wanted * (1 - 1e-12)));
  const auto substeps = static_cast<double>(d.problem.levels.steps_of(d.problem.levels.count() - 1));
  if (!(steps * substeps <= Schedule::max_steps)) {
    refuse("time.end",
           "the run would take {:.3g} steps of {:.3g} s; the limit is {:.0e}. The stiffest is {}. Check the "
           "units.",
           steps * substeps, wanted / substeps, Schedule::max_steps, describe_cell(d.mesh, d.limit.element));
  }
  schedule.steps = schedule.first_step + static_cast<std::size_t>(steps);
  return schedule;
}

/// Chooses the levels and the automatic step. Until then the global step is the largest that is stable.
void choose_steps(Discretisation& d, Schedule& schedule) {
  const StepAccuracy accuracy(d);
  const double stable = choose_levels(d, accuracy);
  schedule.automatic_step = accuracy.automatic_step(stable, d.problem.levels.is_local());
  schedule.accurate_step = Scheme::accurate_share * stable;
  d.global_step = accuracy.automatic_step(d.global_step, false);
}

/// A resumed run keeps its levels, unless `time.local` now says otherwise.
Schedule continued(Discretisation& d, const Continuation& earlier) {
  Schedule old = earlier.schedule;
  const bool was_local = earlier.levels.is_local();
  d.global_step = was_local ? earlier.global_step : old.automatic_step;
  if (d.model.local == (was_local ? Local::off : Local::on)) {
    choose_steps(d, old);
  } else {
    d.problem.levels = earlier.levels;
  }
  const double reached = old.time(earlier.step);
  if (d.model.end == reached) {
    old.steps = earlier.step;
    old.end = reached;
    return old;
  }
  const Schedule same_start = divided(d, old);
  if (std::abs(same_start.step() / old.step() - 1) < 1e-13 && same_start.steps > earlier.step)
    return same_start;
  old.first_step = earlier.step;
  old.start = reached;
  return divided(d, old);
}

/// The unit that makes the largest field or load about one.
double unit_of_flow(const Discretisation& d) {
  double largest = 0;
  const auto include = [&](std::size_t /*first*/, std::span<const double> values) {
    for (const double value : values) largest = std::max(largest, std::abs(value));
  };
  include(0, d.problem.loads.values);
  interpolate_initial(d, include);
  if (!(largest < 1e100))
    refuse("sources", "the sources or initial fields are too strong to compute with. Check their units.");
  return largest > 1e-100 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

/// Sets the unit of flow, which was 1 until now.
void normalise(Discretisation& d, double flow) {
  Loads& loads = d.problem.loads;
  d.scales.flow = flow;
  for (double& value : loads.values) value /= flow;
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
      periods(arrange_cells(model, the_mesh)),
      locator(mesh),
      layer(model, mesh, periods),
      assignment(model, mesh, locator, layer, warnings),
      media(model, mesh, assignment, layer),
      element(mesh.dim, model.order),
      scales(choose_scales(mesh, media)),
      perfect_conductors(find_perfect_conductors(model, mesh, assignment, media, warnings)) {
  if (needs_rule(model, media)) rule.emplace(mesh, element, model.order);
  problem.op = assemble(*this);
  problem.states = model.snapshot_interval ? 3 : 2;

  limit = find_limit(*this);
  wall_fits = fit_walls(*this, earlier != nullptr ? &earlier->wall_fits : nullptr, warnings);
  attach_walls(*this);
  absorber = choose_absorber(*this, warnings);
  problem.cubature = assemble_cubature(*this);
  incidence = Incidence(*this, warnings);
  problem.loads = make_loads(*this, excitations);
  if (earlier != nullptr) {
    schedule = continued(*this, *earlier);
  } else {
    global_step = stable_step(problem, limit, absorber.fastest) * scales.time();
    choose_steps(*this, schedule);
    schedule = divided(*this, schedule);
  }

  problem.monitors = make_monitors(*this, warnings);
  problem.probes = make_probes(*this, unlit_shares);
  require_finite_exact(*this);
  normalise(*this, earlier != nullptr ? earlier->flow : unit_of_flow(*this));
  advise(*this, warnings);
  if (model.room) vet_room_source(*this, warnings);
}

SignalSurvey Discretisation::survey_of(const Signal& signal, const std::string& key) const {
  const double steps = std::min(model.end * limit.rate / (Scheme::safe_radius * scales.time()), 1e9);
  return survey(signal, model.end, static_cast<std::size_t>(steps), key + ".signal");
}

std::vector<Field> Discretisation::recorded_fields() const {
  std::vector<Field> fields = traits.fields;
  for (int axis = 0; model.displacement && axis < mesh.dim; ++axis)
    fields.push_back({std::string("u") + "xyz"[axis], "m", false, "u", axis, 3});
  return fields;
}

}  // namespace dgwave
