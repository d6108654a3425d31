#include "solver/time/local_time_stepping.hpp"

#include <numbers>

#include "core/lists.hpp"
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
  std::vector<double> frequencies = model.monitored_frequencies();
  frequencies.insert(frequencies.end(), {top_frequency(model, sources.drives), space.initial_frequencies.top,
                                         space.initial_frequencies.ringing});
  double rate = 2 * std::numbers::pi / (longest_turn * std::pow(model.allowance(1e-3) / 1e-3, 0.25)) *
                std::ranges::max(frequencies);
  for (const WallFit& fit : assembly.wall_fits) {
    for (const fitting::PolePair& pair : fit.reflection.pairs)
      rate = std::max(rate, pair.speed() / (0.25 * RungeKutta::safe_radius));
  }
  return rate > 0 ? 1 / rate : HUGE_VAL;
}

/// Each element's steps in one of the stiffest's, from its bound.
std::vector<double> needs_of(const Assembly& assembly, const Distribution& distribution) {
  std::vector<double> needs = assembly.bound.local_rates;
  for (const Block& block : assembly.problem.blocks) {
    if (block.of.stretches == 0) continue;
    for (const std::uint32_t element : block.elements) needs[element] += assembly.plan.pml.fastest;
  }
  const double most = distribution.max(std::ranges::max(needs));
  for (double& need : needs) need /= most;
  return needs;
}

/// In seconds, if steps went as the bounds do.
std::vector<double> expected_limits(const Levels& levels, const std::vector<double>& needs,
                                    double global_step, const Distribution& distribution) {
  std::vector<double> limits(levels.count(), HUGE_VAL);
  for (std::size_t element = 0; element < needs.size(); ++element) {
    for (int level = levels.spans[element].coarsest; level <= levels.spans[element].own; ++level)
      limits[level] = std::min(limits[level], global_step / needs[element]);
  }
  for (double& limit : limits) limit = distribution.min(limit);
  return limits;
}

double measured_limit(const Space& space, const Assembly& assembly, const std::vector<Stiffness>& materials,
                      const Levels& levels, int level) {
  const auto elements = numbers_where<std::uint32_t>(
      levels.spans.size(), [&](std::uint32_t element) { return levels.spans[element].has(level); });
  const Problem own = isolated_part(assembly.problem, elements);
  const Distribution distribution = space.mesh.distribution.of_cells(elements);
  const bool absorbs = distribution.any(
      std::ranges::any_of(own.blocks, [](const Block& block) { return block.of.stretches != 0; }));
  return space.scales.time() * stable_step(own, spectral_bound(own.op, space.bases, materials, distribution),
                                           absorbs ? assembly.plan.pml.fastest : 0, distribution,
                                           [&](std::vector<Index> cells) {
                                             for (Index& cell : cells) cell = elements[cell];
                                             return assembled_patch(space, assembly, cells);
                                           });
}

/// With the finest level's elements in the next.
Levels without_finest(Levels levels) {
  levels.ratios.pop_back();
  const auto finest = static_cast<std::uint8_t>(levels.count() - 1);
  for (LevelSpan& span : levels.spans) span = {std::min(span.coarsest, finest), std::min(span.own, finest)};
  return levels;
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
  const Distribution& distribution = space.mesh.distribution;
  const CostModel costs = costs_of(problem, distribution);
  const double longest = std::min({longest_step(space, assembly, sources), accuracy.longest_stable_step(),
                                   forced ? HUGE_VAL : model.end});
  const std::vector<double> needs = needs_of(assembly, distribution);
  std::optional<Levels> found = cluster(problem, sources.loads.vectors.elements, needs, costs,
                                        longest / global_step, forced ? 1e-3 : least_gain, distribution);
  if (!found) return {{}, global_step};
  struct Fitted {
    LevelChoice choice;
    Gain gain;
  };
  const auto fitted = [&](Levels levels, std::vector<double> limits) -> Fitted {
    std::vector<double> work = level_work(levels, problem.op.elements, costs, distribution);
    for (double& each : work) each += costs.launch;
    for (double& limit : limits) limit = std::min({limit, longest, max_substeps * global_step});
    const double step = fit_ratios(levels, limits, work);
    const Gain gain = predicted_gain(
        problem, levels, accuracy.automatic_step(step, true) / accuracy.automatic_step(global_step, false),
        distribution);
    return {{std::move(levels), step}, gain};
  };
  const auto wins = [&](const Gain& gain) {
    return forced || gain.cpu >= decisive_gain ||
           std::min(gain.cpu, std::sqrt(gain.cpu * gain.gpu)) >= least_gain;
  };
  // Measuring takes seconds, which a run that stays global should not pay.
  if (!wins(fitted(*found, expected_limits(*found, needs, global_step, distribution)).gain))
    return {{}, global_step};
  const std::vector<Stiffness> materials = stiffness_of_rows(space, problem.op);
  std::vector<double> limits(found->count());
  for (int level = 0; level < found->count(); ++level)
    limits[level] = measured_limit(space, assembly, materials, *found, level);
  Fitted best = fitted(std::move(*found), limits);
  // The bounds overrate a lone stiff element, so the finest level may turn out not to be needed.
  while (limits.size() > 2 && limits.back() > 0.7 * best.choice.stable_step /
                                                  static_cast<double>(best.choice.levels.steps_of(
                                                      best.choice.levels.count() - 2))) {
    Levels fewer = without_finest(best.choice.levels);
    limits.pop_back();
    limits.back() = measured_limit(space, assembly, materials, fewer, fewer.count() - 1);
    Fitted merged = fitted(std::move(fewer), limits);
    if (merged.gain.cpu * merged.gain.gpu < best.gain.cpu * best.gain.gpu) break;
    best = std::move(merged);
  }
  return wins(best.gain) ? std::move(best.choice) : LevelChoice{{}, global_step};
}

}  // namespace dgwave
