#include "solver/time/local_time_stepping.hpp"

#include <numbers>
#include <set>

#include "core/text.hpp"
#include "kernels/subproblems/decomposition.hpp"
#include "solver/space/cubature.hpp"
#include "solver/time/clustering.hpp"
#include "solver/time/runge_kutta.hpp"
#include "solver/time/stable_step.hpp"

namespace dgwave {
namespace {

/// Below this gain the memory and the set-up are not worth it.
constexpr double least_gain = 1.15;

/// A gain on a CPU that outweighs a loss on a GPU, which only a mesh too small to fill one suffers.
constexpr double decisive_gain = 2;

/// A stage takes about as long for each byte at any order. These are of a core and an H100, from
/// docs/performance.md.
constexpr double cpu_bytes_a_second = 3.5e9, gpu_bytes_a_second = 2e12, launch_seconds = 3e-6;

double gpu_launch(const Shape& shape) {
  return launch_seconds * gpu_bytes_a_second / (shape.nodes * bytes_per_node(shape));
}

/// What a level takes for each stage beside its elements, and a kernel of cubature elements, in launches.
constexpr int level_launches = 3, cubature_launches = 4;

/// A mesh too small to fill a GPU is planned for a CPU, where a level takes next to nothing.
CostModel costs_of(const Problem& problem) {
  return {problem.element_costs(), std::min(level_launches * gpu_launch(problem.op.shape),
                                            static_cast<double>(problem.op.elements) / 100)};
}

/// For a stage of one level, or else of the whole mesh.
int launches_of(const Problem& problem, std::optional<int> level) {
  std::set<BlockKind> kinds;
  for (const Block& group : problem.cubature.groups) {
    if (!level ||
        std::ranges::any_of(group.elements, [&](auto e) { return problem.levels.spans[e].has(*level); }))
      kinds.insert(group.of.kind);
  }
  return (level ? level_launches : 1) + cubature_launches * static_cast<int>(kinds.size());
}

/// The most that a step may turn the phase of anything emitted, given at the start or asked for, in radians.
/// At 0.9, traces of a few periods differ from those of short steps by 1e-3.
constexpr double longest_turn = 0.7;

/// The walls' poles were placed for the global step, and must stay in the scheme's region.
double longest_step(const Discretisation& d) {
  std::vector<double> frequencies = d.model.spectra;
  if (d.model.far_field)
    frequencies.insert(frequencies.end(), d.model.far_field->frequencies.begin(),
                       d.model.far_field->frequencies.end());
  frequencies.insert(frequencies.end(), {top_frequency(d), d.initial_frequencies.top});
  double rate =
      2 * std::numbers::pi / longest_turn * *std::max_element(frequencies.begin(), frequencies.end());
  for (const WallFit& fit : d.wall_fits) {
    for (const room::PolePair& pair : fit.reflection.pairs)
      rate = std::max(rate, pair.speed() / (0.25 * RungeKutta::safe_radius));
  }
  return rate > 0 ? 1 / rate : HUGE_VAL;
}

/// Each element's steps in one of the stiffest's, from its bound.
std::vector<double> needs_of(const Discretisation& d) {
  std::vector<double> needs = d.limit.local_rates;
  for (const Block& group : d.problem.cubature.groups) {
    if (group.of.stretches == 0) continue;
    for (const std::uint32_t element : group.elements) needs[element] += d.pml_coefficients.fastest;
  }
  const double most = *std::max_element(needs.begin(), needs.end());
  for (double& need : needs) need /= most;
  return needs;
}

/// In seconds, if steps went as the bounds do.
std::vector<double> expected_limits(const Discretisation& d, const std::vector<double>& needs) {
  const Levels& levels = d.problem.levels;
  std::vector<double> limits(levels.count(), HUGE_VAL);
  for (std::size_t element = 0; element < needs.size(); ++element) {
    for (int level = levels.spans[element].coarsest; level <= levels.spans[element].own; ++level)
      limits[level] = std::min(limits[level], d.global_step / needs[element]);
  }
  return limits;
}

std::vector<double> measured_limits(const Discretisation& d) {
  const std::vector<Stiffness> materials = stiffness_of_rows(d);
  std::vector<double> limits;
  for (int level = 0; level < d.problem.levels.count(); ++level) {
    const Problem own = isolated_level(d.problem, level).problem;
    const bool absorbs = std::any_of(own.cubature.groups.begin(), own.cubature.groups.end(),
                                     [](const Block& group) { return group.of.stretches != 0; });
    limits.push_back(d.scales.time() * stable_step(own, spectral_bound(own.op, d.element, materials),
                                                   absorbs ? d.pml_coefficients.fastest : 0));
  }
  return limits;
}

/// With so many global steps in one of the coarsest level.
Gain gain_of(const Discretisation& d, double steps) {
  const Problem& problem = d.problem;
  const Levels& levels = problem.levels;
  if (!levels.is_local()) return {1, 1, 1};
  const CostModel costs = costs_of(problem);
  const std::vector<double> work = level_work(levels, problem.op.elements, costs);
  const double launch = gpu_launch(problem.op.shape);
  double whole = 0, own = 0, stepped = 0, launches = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    whole += costs.of(element);
    own += costs.of(element) * static_cast<double>(levels.steps_of(levels.spans[element].own));
  }
  for (int level = 0; level < levels.count(); ++level) {
    stepped += work[level] * static_cast<double>(levels.steps_of(level));
    launches += launches_of(problem, level) * launch * static_cast<double>(levels.steps_of(level));
  }
  return {steps * whole / own, steps * whole / stepped,
          steps * (whole + launches_of(problem, {}) * launch) / (stepped + launches)};
}

}  // namespace

double choose_levels(Discretisation& d, const StepAccuracy& accuracy) {
  const Model& model = d.model;
  Problem& problem = d.problem;
  const bool forced = model.local == Local::on;
  const bool global_will_do = model.step.value_or(HUGE_VAL) <= d.global_step;
  if (model.local == Local::off || d.limit.rate == 0 || (!forced && global_will_do)) return d.global_step;

  const CostModel costs = costs_of(problem);
  const double longest = std::min(
      {longest_step(d), accuracy.longest_step() / RungeKutta::accurate_share, forced ? HUGE_VAL : model.end});
  const std::vector<double> needs = needs_of(d);
  if (auto levels = cluster(problem, needs, costs, longest / d.global_step, forced ? 1e-3 : least_gain)) {
    problem.levels = *std::move(levels);
    std::vector<double> work = level_work(problem.levels, problem.op.elements, costs);
    for (double& each : work) each += costs.launch;
    double step = 0;
    const auto wins_with = [&](std::vector<double> limits) {
      for (double& limit : limits) limit = std::min({limit, longest, max_substeps * d.global_step});
      step = fit_ratios(problem.levels, limits, work);
      const Gain gain =
          gain_of(d, accuracy.automatic_step(step, true) / accuracy.automatic_step(d.global_step, false));
      return forced || gain.cpu >= decisive_gain ||
             std::min(gain.cpu, std::sqrt(gain.cpu * gain.gpu)) >= least_gain;
    };
    // Measuring takes seconds, which a run that stays global should not pay.
    if (wins_with(expected_limits(d, needs)) && wins_with(measured_limits(d))) return step;
  }
  problem.levels = {};
  return d.global_step;
}

Gain predicted_gain(const Discretisation& d) { return gain_of(d, d.global_steps_a_step); }

Estimate estimated_seconds(const Discretisation& d, int threads) {
  const Shape& shape = d.shape();
  const double stages = static_cast<double>(d.schedule.steps) * RungeKutta::stages * d.global_steps_a_step;
  const double bytes =
      level_work({}, d.mesh.size(), costs_of(d.problem)).front() * shape.nodes * bytes_per_node(shape);
  const double geometry = shape.order == 1 ? 1.25 : 1;  // there it is as large as the fields
  const Gain gain = predicted_gain(d);
  return {stages * bytes / (cpu_bytes_a_second * threads) / gain.cpu,
          stages * (geometry * bytes / gpu_bytes_a_second + launches_of(d.problem, {}) * launch_seconds) /
              gain.gpu};
}

std::optional<std::string> advice_for_gpus(const Discretisation& d) {
  const double loss = 1 / predicted_gain(d).gpu;
  if (loss < least_gain) return {};
  return fmt::format("On a GPU, `time.local: off` should be about {:.2g} times as fast as these levels.",
                     loss);
}

double node_stages_a_step(const Problem& problem) {
  const std::vector<double> elements = level_work(problem.levels, problem.op.elements, {});
  double updates = 0;
  for (int level = 0; level < problem.levels.count(); ++level)
    updates += elements[level] * static_cast<double>(problem.levels.steps_of(level));
  return updates * problem.op.shape.nodes * RungeKutta::stages;
}

}  // namespace dgwave
