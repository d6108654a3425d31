#include "solver/advice.hpp"

#include <bit>

#include "solver/local_steps.hpp"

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
  if (size < 500 || travel > (fastest < 400 ? 0.5 : 0.02) * size) return;
  warnings.push_back(
      {"mesh",
       fmt::format("the mesh measures {} m, but waves travel only {:.3g} m in the run's {} step{}. If it "
                   "is drawn in millimetres, set `mesh.scale: 0.001`.",
                   format_point(d.mesh.bounds.extent(), d.mesh.dim), travel, d.schedule.steps,
                   d.schedule.steps == 1 ? "" : "s")});
}

void advise_on_signals(const Discretisation& d, std::vector<Warning>& warnings) {
  if (d.excitations.empty() && d.model.initial.empty()) {
    warnings.push_back(
        {"", "the case has no source, driven boundary or initial field, so every result will be zero."});
  }
  if (d.excitations.empty()) return;
  const auto highest = std::max_element(
      d.excitations.begin(), d.excitations.end(),
      [](const auto& a, const auto& b) { return a.survey.top_frequency < b.survey.top_frequency; });
  const Resolution resolution = resolution_of(d);
  const double top = top_frequency(d);
  if (top > resolution.frequency) {
    warnings.push_back(
        {d.model.room ? "output.room.max_frequency" : highest->key + ".signal",
         fmt::format(
             "the signal reaches {:.4g} Hz, but the mesh resolves only {:.4g} Hz at order {}. That "
             "band needs edges of {:.3g} m, where {} has {:.3g} m. Divide the element size by {:.2f}, "
             "or raise the order.",
             top, resolution.frequency, d.model.order, resolution.edge * resolution.frequency / top,
             describe_cell(d.mesh, resolution.element), resolution.edge, top / resolution.frequency)});
  }
  const auto abrupt = std::find_if(d.excitations.begin(), d.excitations.end(), [](const Excitation& each) {
    return !each.is_incident && each.signal->top_frequency && std::abs(each.signal->at(-each.delay)) > 1e-2;
  });
  if (abrupt != d.excitations.end()) {
    warnings.push_back(
        {abrupt->key + ".signal",
         fmt::format(
             "the signal jumps to {:.2g} at t = 0, which no mesh resolves. Lengthen or omit its `delay`.",
             abrupt->signal->at(-abrupt->delay))});
  }
}

/// A wall or interface in the layer must run straight along it to be matched.
std::optional<Index> slanted_face(const Discretisation& d, Index cell) {
  for (Index face = 4 * cell; face <= 4 * cell + d.mesh.dim; ++face) {
    const Index beyond = d.mesh.neighbours[face];
    const bool plain = d.assignment.wall(face) == no_index &&
                       (d.media.is_graded(cell) || d.medium(beyond / 4) == d.medium(cell));
    if (plain) continue;
    const Point inward = cell_geometry(d.mesh, cell).gradients[face % 4];
    if (d.layer.is_behind(face) &&
        std::ranges::count_if(inward, [&](double part) { return std::abs(part) > 0.1 * norm(inward); }) == 1)
      continue;
    for (int side = 0; side < 6; ++side) {
      if (d.layer.depth(side, face_centre(d.mesh, face)) > 0 &&
          std::abs(inward[side / 2]) > 0.1 * norm(inward))
        return face;
    }
  }
  return std::nullopt;
}

void advise_on_layer(const Discretisation& d, std::vector<Warning>& warnings) {
  if (!d.model.pml) return;
  const auto warn_of = [&](const std::string& key, const std::string& what, const Point& position) {
    if (!d.layer.holds(position)) return false;
    warnings.push_back({key, fmt::format("{} at {} lies in the PML, where the fields have no physical "
                                         "meaning. Move it, or enlarge the mesh.",
                                         what, format_point(position, d.mesh.dim))});
    return true;
  };
  for (const Source& source : d.model.sources) {
    for (const Emitter& emitter : source.emitters) {
      if (warn_of(source.key, "the source", emitter.position)) break;
    }
  }
  for (const Receiver& receiver : d.model.receivers) {
    if (warn_of(receiver.key, "receiver '" + receiver.name + "'", receiver.position)) break;
  }

  std::optional<Index> slanted;
  double cells = 0, crossed = 0;
  for (Index cell = 0; cell < d.mesh.size(); ++cell) {
    const int sides = d.layer.sides_of(cell);
    if (sides == 0) continue;
    if (!slanted) slanted = slanted_face(d, cell);
    ++cells;
    crossed += d.model.pml->thickness /
               cell_bounds(d.mesh, cell).extent()[std::countr_zero(static_cast<unsigned>(sides)) / 2];
  }
  if (crossed <= 1.8 * cells) {
    warnings.push_back({"pml.thickness",
                        "the layer is less than two elements thick, and will echo. Make it three or four."});
  }
  if (slanted) {
    warnings.push_back(
        {"pml", fmt::format("the wall or interface at {} does not run straight through the layer, so it will "
                            "echo, and may amplify. Level it there, or enlarge the mesh.",
                            format_point(face_centre(d.mesh, *slanted), d.mesh.dim))});
  }
}

}  // namespace

void advise(const Discretisation& d, std::vector<Warning>& warnings) {
  advise_on_units(d, warnings);
  advise_on_step(d, warnings);
  advise_on_signals(d, warnings);
  advise_on_layer(d, warnings);
}

std::vector<Warning> advise_on_growth(const Discretisation& d, double first, double last) {
  if (!d.schedule.risks_instability() || !d.excitations.empty() || last <= 1.001 * first) return {};
  return {{d.model.step ? "time.step" : "time.cfl",
           fmt::format("the energy rose by {:.3g}% with no source, so this step is unstable and the results "
                       "are wrong. Remove the key.",
                       100 * (last / first - 1))}};
}

}  // namespace dgwave
