#include "solver/time/time_plan.hpp"

#include "solver/time/local_time_stepping.hpp"
#include "solver/time/stable_step.hpp"

namespace dgwave {
namespace {

/// Fills in the steps from a schedule's start to the model's end. A start before t = 0 moves back to a whole
/// step.
Schedule divided(const Discretisation& d, Schedule schedule, double wanted) {
  schedule.end = d.model.end;
  // A step that divides the end but for rounding is kept.
  const auto count = [](double duration, double step) { return std::ceil(duration / step * (1 - 1e-12)); };
  double steps = std::max(1.0, count(schedule.end - std::max(0.0, schedule.start), wanted));
  if (schedule.start < 0) {
    const double step = schedule.end / steps, early = count(-schedule.start, step);
    schedule.start = -early * step;
    steps += early;
  }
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

/// Keeps the earlier steps' times if it can.
Schedule continued(const Discretisation& d, Schedule old, std::size_t step, double wanted) {
  const double reached = old.time(step);
  if (d.model.end == reached) {
    old.steps = step;
    old.end = reached;
    return old;
  }
  const Schedule same_start = divided(d, old, wanted);
  if (std::abs(same_start.step() / old.step() - 1) < 1e-13 && same_start.steps > step) return same_start;
  if (reached < 0)
    refuse("time",
           "the checkpoint is at t = {:.6g} s, before any output, and there the step cannot change. Start "
           "afresh with --overwrite alone.",
           reached);
  old.step_before = step > 0 ? old.step() : 0;
  old.first_step = step;
  old.start = reached;
  return divided(d, old, wanted);
}

}  // namespace

void schedule_steps(Discretisation& d, const Continuation* earlier) {
  Schedule schedule = earlier != nullptr ? earlier->schedule : Schedule{};
  const bool was_local = earlier != nullptr && earlier->levels.is_local();
  d.global_step = earlier == nullptr
                      ? stable_step(d.problem, d.limit, d.pml_coefficients.fastest) * d.scales.time()
                  : was_local ? earlier->global_step
                              : schedule.stable_step;
  const StepAccuracy accuracy(d);
  if (earlier == nullptr || d.model.local == (was_local ? Local::off : Local::on)) {
    schedule.stable_step = choose_levels(d, accuracy);
  } else {
    d.problem.levels = earlier->levels;
  }
  const auto automatic = [&](double stable, bool local) {
    return schedule.may_be_accurate ? accuracy.automatic_step(stable, local) : stable;
  };
  const double step = automatic(schedule.stable_step, d.problem.levels.is_local());
  if (d.problem.levels.is_local()) d.global_steps_a_step = step / automatic(d.global_step, false);
  const double wanted = d.model.step.value_or(d.model.cfl * step);
  d.schedule =
      earlier != nullptr ? continued(d, schedule, earlier->step, wanted) : divided(d, schedule, wanted);
  // Rounded, since the steps before t = 0 change its last bits, and a resumed run must filter alike.
  fit_to_step(d.drives, static_cast<float>(d.schedule.step()));
  if (earlier != nullptr) return;
  schedule.start = earliest_start(d.drives);
  d.schedule = divided(d, schedule, wanted);
}

}  // namespace dgwave
