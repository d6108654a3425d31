#include "solver/time/local_time_stepping.hpp"

#include <numbers>

#include "kernels/subproblems/subproblem.hpp"
#include "solver/space/cubature.hpp"
#include "solver/time/cost_model.hpp"
#include "solver/time/stable_step.hpp"

namespace dgwave {
namespace {

/// A gain on a CPU that outweighs a loss on a GPU, which only a mesh too small to fill one suffers.
constexpr double decisive_gain = 2;

/// The most that a step may turn the phase of anything emitted, given at the start or asked for, in radians.
/// At 0.9, traces of a few periods differ from those of short steps by 1e-3.
constexpr double longest_turn = 0.7;

/// The walls' poles were placed for the global step, and must stay in the scheme's region.
double longest_step(const Space& space, const Assembly& assembly, const Sources& sources) {
  const Model& model = space.model;
  std::vector<double> frequencies = model.spectra;
  if (model.far_field)
    frequencies.insert(frequencies.end(), model.far_field->frequencies.begin(),
                       model.far_field->frequencies.end());
  frequencies.insert(frequencies.end(),
                     {top_frequency(model, sources.drives), space.initial_frequencies.top});
  double rate = 2 * std::numbers::pi / (longest_turn * std::pow(model.allowance(1e-3) / 1e-3, 0.25)) *
                std::ranges::max(frequencies);
  for (const WallFit& fit : assembly.wall_fits) {
    for (const fitting::PolePair& pair : fit.reflection.pairs)
      rate = std::max(rate, pair.speed() / (0.25 * RungeKutta::safe_radius));
  }
  return rate > 0 ? 1 / rate : HUGE_VAL;
}

/// Each element's steps in one of the stiffest's, from its bound.
std::vector<double> needs_of(const Assembly& assembly) {
  std::vector<double> needs = assembly.bound.local_rates;
  for (const Block& block : assembly.problem.blocks) {
    if (block.of.stretches == 0) continue;
    for (const std::uint32_t element : block.elements) needs[element] += assembly.pml.fastest;
  }
  const double most = std::ranges::max(needs);
  for (double& need : needs) need /= most;
  return needs;
}

/// In seconds, if steps went as the bounds do.
std::vector<double> expected_limits(const Levels& levels, const std::vector<double>& needs,
                                    double global_step) {
  std::vector<double> limits(levels.count(), HUGE_VAL);
  for (std::size_t element = 0; element < needs.size(); ++element) {
    for (int level = levels.spans[element].coarsest; level <= levels.spans[element].own; ++level)
      limits[level] = std::min(limits[level], global_step / needs[element]);
  }
  return limits;
}

std::vector<double> measured_limits(const Space& space, const Assembly& assembly, const Levels& levels) {
  const std::vector<Stiffness> materials = stiffness_of_rows(space, assembly.problem.op);
  std::vector<double> limits;
  for (int level = 0; level < levels.count(); ++level) {
    std::vector<std::uint32_t> elements;
    for (std::uint32_t element = 0; element < levels.spans.size(); ++element) {
      if (levels.spans[element].has(level)) elements.push_back(element);
    }
    const Problem own = isolated_part(assembly.problem, elements);
    const bool absorbs =
        std::ranges::any_of(own.blocks, [](const Block& block) { return block.of.stretches != 0; });
    limits.push_back(space.scales.time() * stable_step(own, spectral_bound(own.op, space.bases, materials),
                                                       absorbs ? assembly.pml.fastest : 0));
  }
  return limits;
}

}  // namespace

LevelChoice choose_levels(const Space& space, const Assembly& assembly, const Sources& sources,
                          const StepAccuracy& accuracy, double global_step) {
  const Model& model = space.model;
  const Problem& problem = assembly.problem;
  const bool forced = model.local == Local::on;
  const bool global_will_do = model.step.value_or(HUGE_VAL) <= global_step;
  if (model.local == Local::off || assembly.bound.rate == 0 || (!forced && global_will_do))
    return {{}, global_step};
  const CostModel costs = costs_of(problem);
  const double longest = std::min({longest_step(space, assembly, sources), accuracy.longest_stable_step(),
                                   forced ? HUGE_VAL : model.end});
  const std::vector<double> needs = needs_of(assembly);
  std::optional<Levels> found = cluster(problem, sources.loads.vectors.elements, needs, costs,
                                        longest / global_step, forced ? 1e-3 : least_gain);
  if (!found) return {{}, global_step};
  Levels& levels = *found;
  std::vector<double> work = level_work(levels, problem.op.elements, costs);
  for (double& each : work) each += costs.launch;
  double step = 0;
  const auto wins_with = [&](std::vector<double> limits) {
    for (double& limit : limits) limit = std::min({limit, longest, max_substeps * global_step});
    step = fit_ratios(levels, limits, work);
    const Gain gain = predicted_gain(
        problem, levels, accuracy.automatic_step(step, true) / accuracy.automatic_step(global_step, false));
    return forced || gain.cpu >= decisive_gain ||
           std::min(gain.cpu, std::sqrt(gain.cpu * gain.gpu)) >= least_gain;
  };
  // Measuring takes seconds, which a run that stays global should not pay.
  if (wins_with(expected_limits(levels, needs, global_step)) &&
      wins_with(measured_limits(space, assembly, levels)))
    return {std::move(levels), step};
  return {{}, global_step};
}

}  // namespace dgwave
