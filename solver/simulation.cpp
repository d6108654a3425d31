#include "solver/simulation.hpp"

#include "solver/advice.hpp"
#include "solver/losses/plan.hpp"
#include "solver/observe/responses.hpp"
#include "solver/pml/demand.hpp"
#include "solver/scene/accuracy_vetting.hpp"
#include "solver/scene/make_scene.hpp"
#include "solver/scene/orders.hpp"
#include "solver/sources/fields.hpp"
#include "solver/space/points.hpp"

namespace dgwave {
namespace {

PmlCoefficients pml_of(const Space& space, const PmlPlan& plan, const Continuation* earlier) {
  if (!space.model.pml) return {};
  if (earlier != nullptr && earlier->pml) return *earlier->pml;
  return make_pml(space, space.scales.time(), earlier != nullptr ? plan_of_unrecorded_pml(space) : plan);
}

}  // namespace

Continuation continuation_of(const Simulation& simulation, std::size_t step) {
  const Space& space = simulation.space;
  Continuation kept{simulation.time, step, simulation.sources.flow, simulation.first_end,
                    simulation.assembly.wall_fits};
  kept.point_degrees = space.point_degrees;
  kept.fits = space.fits.plan();
  kept.point_samples = space.media.has_point_samples();
  kept.total_field = simulation.sources.incidence.keeps_total_field();
  if (space.model.pml) kept.pml = simulation.assembly.plan.pml;
  for (const std::uint8_t type : space.types)
    kept.orders.push_back(static_cast<std::uint8_t>(space.bases[type].shape.order));
  return kept;
}

void plan_next_run(Simulation& simulation, const Continuation* earlier) {
  TimePlan plan = simulation.time;
  if (earlier == nullptr && plan.schedule.first_step == 0) return;
  const double stable = plan.schedule.stable_step;
  if (earlier != nullptr) {
    if (earlier->flow != simulation.sources.flow)
      fail("the ports' checkpoints are not of one set-up. Start afresh with --overwrite alone");
    plan.schedule = earlier->time.schedule;
  } else {
    plan.schedule = {.steps = 1, .end = plan.schedule.end};
  }
  plan.schedule.stable_step = stable;
  plan.schedule.has_hexahedra = simulation.space.has_hexahedra();
  plan_steps(simulation.space, simulation.assembly, simulation.sources,
             StepAccuracy(simulation.space, simulation.sources.drives),
             earlier != nullptr ? earlier->step : 0, plan);
  simulation.time.schedule = plan.schedule;
}

Sources sources_of_shot(const Simulation& simulation, const std::vector<Drive>& drives, std::size_t shot) {
  const Space& space = simulation.space;
  const Schedule& schedule = simulation.time.schedule;
  return fitted_to_run({space, simulation.assembly, space.model.shots[shot], drives, false}, space,
                       simulation.problem(), schedule.step(), schedule.start, std::nullopt);
}

Simulation make_simulation(const Model& model, Mesh& mesh, const Continuation* earlier, bool as_outline) {
  const bool resumed = earlier != nullptr;
  const double first_end = resumed ? earlier->first_end : model.end;
  std::vector<Warning> warnings;
  std::vector<Drive> drives = drives_of(model);
  Arrangement arrangement = arrange(model, mesh, drives, resumed);
  std::optional<FitPlan> fits = resumed ? earlier->fits : std::nullopt;
  Scene scene = make_scene(model, mesh, std::move(arrangement.periods), drives,
                           fits ? fits->band : LossBand{}, resumed && earlier->point_samples);
  if (resumed && !fits) fits = plan_of_unrecorded_fits(scene, first_end);
  const Orders orders = !resumed                  ? element_orders(scene, drives, arrangement.pml.order)
                        : earlier->orders.empty() ? given_orders(scene)
                                                  : earlier->orders;
  const Orders degrees = !resumed                         ? point_degrees(scene, drives, orders)
                         : earlier->point_degrees.empty() ? orders
                                                          : earlier->point_degrees;
  auto held_space =
      std::make_unique<const Space>(make_space(std::move(scene), orders, degrees, fits, warnings));
  const Space& space = *held_space;
  try {
    if (model.accuracy) vet_accuracy(space, drives, orders, warnings);
  } catch (const InputError& error) {
    if (!resumed) throw;
    // Its mesh was made for an earlier end.
    warnings.push_back({error.key(), error.what()});
  }
  vet_ringing(space, drives, std::min(first_end, arrangement.pml.room_until), warnings);
  Assembly assembly = assemble(space, pml_of(space, arrangement.pml, earlier), drives,
                               resumed ? &earlier->wall_fits : nullptr, warnings);
  if (!as_outline) add_block_data(space, assembly);
  if (!model.shots.empty() || !mesh.distribution.is_whole())
    require_points_inside(model, mesh, space.locator);
  Sources placed(space, assembly, model.as_listed(), drives, resumed && earlier->total_field);
  TimePlan time =
      plan_time(space, assembly, placed, resumed ? &earlier->time : nullptr, resumed ? earlier->step : 0);
  Sources sources = fitted_to_run(std::move(placed), space, assembly.problem, time.schedule.step(),
                                  time.schedule.start, resumed ? std::optional(earlier->flow) : std::nullopt);
  Observers observers = make_observers(space, assembly.ports, sources);
  assembly.problem.monitors = make_monitors(space, sources, time.schedule, observers, warnings);
  require_finite_exact(space);
  advise(space, assembly, sources, time, warnings);
  if (model.room && model.shots.empty()) vet_room_source(space, sources, time.schedule, warnings);
  Totals totals = totals_of(space, assembly.problem, time);
  Simulation simulation{std::move(arrangement.pml), std::move(held_space), space,
                        std::move(assembly),        std::move(sources),    std::move(time),
                        std::move(observers),       std::move(totals),     first_end,
                        std::move(warnings)};
  for (std::size_t shot = 0; model.room && shot < model.shots.size(); ++shot) {
    std::vector<Warning> own;
    vet_room_source(space, sources_of_shot(simulation, drives, shot), simulation.time.schedule, own);
    for (const Warning& warning : own) {
      if (std::ranges::count(simulation.warnings, warning.message, &Warning::message) == 0)
        simulation.warnings.push_back(warning);
    }
  }
  return simulation;
}

}  // namespace dgwave
