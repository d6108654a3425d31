#include "solver/advice.hpp"

#include <bit>

#include "solver/time/local_time_stepping.hpp"

namespace dgwave {
namespace {

void advise_on_step(const Discretisation& d, std::vector<Warning>& warnings) {
  const Schedule& schedule = d.schedule;
  if (schedule.risks_instability()) {
    warnings.push_back(
        {d.model.step ? "time.step" : "time.cfl",
         fmt::format("the step of {:.3g} s is {:.3g} times the largest known to be stable, {:.3g} s. The run "
                     "will stop if it blows up.",
                     schedule.step(), schedule.step() / schedule.stable_step, schedule.stable_step)});
  }
  const double penalty = d.limit.rate / d.limit.typical_rate;
  if (penalty > 20) {
    const double steps = std::ceil(schedule.end / d.global_step);
    const std::string relief =
        d.problem.levels.is_local()
            ? fmt::format(" Local time stepping wins back a factor of {:.3g}.", predicted_gain(d).cpu)
            : "";
    warnings.push_back(
        {"mesh", fmt::format("{} is a sliver or very small, and divides the time step by {:.0f}: the run "
                             "needs {:.0f} steps where the typical element would need {:.0f}. Remove the "
                             "detail there, or let Gmsh optimise the mesh.{}",
                             describe_cell(d.mesh, d.limit.element), penalty, steps,
                             std::ceil(steps / penalty), relief)});
  }
}

void advise_on_units(const Discretisation& d, std::vector<Warning>& warnings) {
  const double size = norm(d.mesh.bounds.extent());
  double fastest = 0;
  for (const Medium& medium : d.media.rows()) fastest = std::max(fastest, medium.speeds[0]);
  const double travel = fastest * d.model.end;
  const std::size_t steps = d.schedule.steps - d.schedule.zero_step();
  if (size < 500 || travel > (fastest < 400 ? 0.5 : 0.02) * size) return;
  warnings.push_back(
      {"mesh",
       fmt::format("the mesh measures {} m, but waves travel only {:.3g} m in the run's {} step{}. If it "
                   "is drawn in millimetres, set `mesh.scale: 0.001`.",
                   format_point(d.mesh.bounds.extent(), d.mesh.dim), travel, steps, steps == 1 ? "" : "s")});
}

void advise_on_signals(const Discretisation& d, std::vector<Warning>& warnings) {
  if (d.excitations.empty() && d.model.initial.empty()) {
    warnings.push_back(
        {"", "the case has no source, driven boundary or initial field, so every result will be zero."});
  }
  if (d.excitations.empty()) return;
  const Drive& highest = *std::ranges::max_element(
      d.drives, {}, [](const Drive& drive) { return drive.analysis.top_frequency; });
  const Resolution resolution = d.resolution;
  const double top = top_frequency(d);
  if (top > resolution.frequency) {
    warnings.push_back(
        {d.model.room ? "output.room.max_frequency" : highest.key + ".signal",
         fmt::format(
             "the signal reaches {:.4g} Hz, but the mesh resolves only {:.4g} Hz at order {}. That "
             "band needs edges of {:.3g} m, where {} has {:.3g} m. Divide the element size by {:.2f}, "
             "or raise the order.",
             top, resolution.frequency, d.model.order, resolution.edge * resolution.frequency / top,
             describe_cell(d.mesh, resolution.element), resolution.edge, top / resolution.frequency)});
  }
  for (const Drive& drive : d.drives) {
    if (drive.analysis.onset < d.model.end || d.model.initial.size() + d.drives.size() > 1) continue;
    warnings.push_back({drive.key + ".signal",
                        "the signal is silent until after `time.end`, so every result will be zero."});
  }
}

}  // namespace

void advise(const Discretisation& d, std::vector<Warning>& warnings) {
  advise_on_units(d, warnings);
  advise_on_step(d, warnings);
  advise_on_signals(d, warnings);
}

}  // namespace dgwave
