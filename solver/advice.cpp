#include "solver/advice.hpp"

#include "core/text.hpp"
#include "mesh/layers.hpp"
#include "mesh/model_changes.hpp"

namespace dgwave {
namespace {

void advise_on_step(const Space& space, const Assembly& assembly, const TimePlan& time,
                    std::vector<Warning>& warnings) {
  const Schedule& schedule = time.schedule;
  if (schedule.risks_instability()) {
    warnings.push_back(
        {space.model.step ? "time.step" : "time.cfl",
         fmt::format("the step of {:.3g} s is {:.3g} times the largest known to be stable, {:.3g} s. The run "
                     "will stop if it blows up.",
                     schedule.step(), schedule.step() / schedule.stable_step, schedule.stable_step)});
  }
  const double penalty = assembly.bound.rate / assembly.bound.typical_rate;
  const Distribution& distribution = space.mesh.distribution;
  const auto label_of = [&](std::size_t cell) { return space.mesh.cell_labels[cell]; };
  if (penalty > 20 && !sea_labels(space.mesh.groups)[distribution.ask(assembly.bound.element, label_of)]) {
    const double steps = std::ceil(schedule.end / time.global_step);
    const std::string relief = time.levels.is_local()
                                   ? fmt::format(" Local time stepping wins back a factor of {:.3g}.",
                                                 time.gain(assembly.problem, distribution).cpu)
                                   : "";
    warnings.push_back(
        {"mesh", fmt::format("{} is a sliver or very small, and divides the time step by {:.0f}: the run "
                             "needs {:.0f} steps where the typical element would need {:.0f}. Remove the "
                             "detail there, or let Gmsh optimise the mesh.{}",
                             describe_in_whole(space.mesh, assembly.bound.element), penalty, steps,
                             std::ceil(steps / penalty), relief)});
  }
}

void advise_on_units(const Space& space, const TimePlan& time, std::vector<Warning>& warnings) {
  const double size = norm(space.mesh.bounds.extent());
  const double fastest = space.media.speeds().fastest;
  const double travel = fastest * space.model.end;
  const std::size_t steps = time.schedule.steps - time.schedule.zero_step();
  if (size < 500 || travel > (fastest < 400 ? 0.5 : 0.02) * size) return;
  warnings.push_back(
      {"mesh",
       fmt::format("the mesh measures {} m, but waves travel only {:.3g} m in the run's {} step{}. If it "
                   "is drawn in millimetres, set `mesh.scale: 0.001`.",
                   format_point(space.mesh.bounds.extent(), space.mesh.dim), travel, steps,
                   steps == 1 ? "" : "s")});
}

void advise_on_model(const Mesh& mesh, std::vector<Warning>& warnings) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> changes = mesh.groups.model ? large_changes(mesh) : std::vector<std::string>();
  if (changes.empty()) return;
  changes.resize(std::min(changes.size(), most_named));
  warnings.push_back(
      {"mesh", fmt::format("leaving out features under {:.3g} m changes {}. If that matters, give "
                           "a smaller `mesh.tolerance`.",
                           mesh.groups.model->tolerance, join(changes))});
}

void advise_on_signals(const Space& space, const Sources& sources, std::vector<Warning>& warnings) {
  if (sources.drives.empty() && space.model.initial.empty()) {
    warnings.push_back(
        {"", "the case has no source, driven boundary or initial field, so every result will be zero."});
  }
  if (sources.drives.empty()) return;
  const Drive& highest = *std::ranges::max_element(
      sources.drives, {}, [](const Drive& drive) { return drive.analysis.top_frequency; });
  const Resolution resolution = space.resolution;
  const double top = top_frequency(space.model, sources.drives);
  if ((space.model.room ? space.model.room->resolved_frequency() : top) > resolution.frequency &&
      highest.port == no_index &&
      (!space.model.accuracy || space.model.room ||
       space.model.accuracy->max_frequency.value_or(top) < top)) {
    const int order = space.mesh.distribution.ask(resolution.element,
                                                  [&](std::size_t cell) { return space.shape(cell).order; });
    warnings.push_back(
        {space.model.room ? "output.room.max_frequency" : highest.signal_key,
         fmt::format(
             "the signal reaches {:.4g} Hz, but the mesh resolves only {:.4g} Hz at order {}. That "
             "band needs edges of {:.3g} m, where {} has {:.3g} m. Divide the element size by {:.2f}, "
             "or raise the order.",
             top, resolution.frequency, order, resolution.edge * resolution.frequency / top,
             describe_in_whole(space.mesh, resolution.element), resolution.edge,
             top / resolution.frequency)});
  }
  for (const Drive& drive : sources.drives) {
    if (drive.analysis.onset < space.model.end || space.model.initial.size() + sources.drives.size() > 1)
      continue;
    warnings.push_back({drive.signal_key,
                        "the signal is silent until after `time.end`, so the results will be nearly zero."});
  }
}

}  // namespace

void advise(const Space& space, const Assembly& assembly, const Sources& sources, const TimePlan& time,
            std::vector<Warning>& warnings) {
  advise_on_units(space, time, warnings);
  advise_on_model(space.mesh, warnings);
  advise_on_step(space, assembly, time, warnings);
  advise_on_signals(space, sources, warnings);
  std::ranges::copy(sources.incidence.warnings(), std::back_inserter(warnings));
}

}  // namespace dgwave
