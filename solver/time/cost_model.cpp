#include "solver/time/cost_model.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "solver/time/runge_kutta.hpp"

namespace dgwave {
namespace {

/// A stage takes about as long for each byte at any order. These are of a core and an H100, from
/// docs/performance.md.
constexpr double cpu_bytes_a_second = 3.5e9, gpu_bytes_a_second = 2e12, launch_seconds = 3e-6;

/// In the units of element_costs.
double gpu_launch(const Problem& problem) {
  const Shape& shape = problem.types.back().shape;
  return launch_seconds * gpu_bytes_a_second / (shape.nodes * bytes_per_node(shape));
}

/// What a level takes for each stage beside its elements, and a kernel of cubature elements, in launches.
constexpr int level_launches = 3, cubature_launches = 4;

/// For a stage of one level.
int launches_of(const Problem& problem, const Levels& levels, int level) {
  std::set<int> types;
  std::set<std::pair<int, BlockKind>> kinds;
  for (const Block& block : problem.blocks) {
    if (std::ranges::none_of(block.elements, [&](auto e) { return levels.span_of(e).has(level); })) continue;
    types.insert(block.type);
    if (block.is_cubature()) kinds.emplace(block.type, block.of.kind);
  }
  const int each =
      (levels.is_local() ? level_launches : 1) + (types.size() > 1 || !problem.mortars.empty() ? 1 : 0);
  return each * static_cast<int>(types.size()) + cubature_launches * static_cast<int>(kinds.size());
}

}  // namespace

CostModel costs_of(const Problem& problem) {
  CostModel costs{element_costs(problem)};
  const double elements = static_cast<double>(problem.nodes()) / problem.types.back().shape.nodes;
  costs.launch = std::min(level_launches * gpu_launch(problem), elements / 100);
  return costs;
}

Gain predicted_gain(const Problem& problem, const Levels& levels, double global_steps) {
  if (!levels.is_local()) return {1, 1, 1};
  const CostModel costs = costs_of(problem);
  const std::vector<double> work = level_work(levels, problem.op.elements, costs);
  const double launch = gpu_launch(problem);
  double whole = 0, own = 0, stepped = 0, launches = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    whole += costs.of(element);
    own += costs.of(element) * static_cast<double>(levels.steps_of(levels.spans[element].own));
  }
  for (int level = 0; level < levels.count(); ++level) {
    stepped += work[level] * static_cast<double>(levels.steps_of(level));
    launches += launches_of(problem, levels, level) * launch * static_cast<double>(levels.steps_of(level));
  }
  return {global_steps * whole / own, global_steps * whole / stepped,
          global_steps * (whole + launches_of(problem, {}, 0) * launch) / (stepped + launches)};
}

Estimate estimated_seconds(const Problem& problem, double global_steps, const Gain& gain, int threads) {
  const Shape& shape = problem.types.back().shape;
  const double stages = global_steps * stage_count(widest_polynomial(problem));
  const double bytes =
      level_work({}, problem.op.elements, costs_of(problem)).front() * shape.nodes * bytes_per_node(shape);
  const double geometry = shape.order == 1 ? 1.25 : 1;  // there it is as large as the fields
  return {stages * bytes / (cpu_bytes_a_second * threads) / gain.cpu,
          stages * (geometry * bytes / gpu_bytes_a_second + launches_of(problem, {}, 0) * launch_seconds) /
              gain.gpu};
}

std::optional<std::string> advice_for_gpus(const Gain& gain) {
  if (1 / gain.gpu < least_gain) return {};
  return fmt::format("On a GPU, `time.local: off` should be about {:.2g} times as fast as these levels.",
                     1 / gain.gpu);
}

double node_stages_a_step(const Problem& problem, const Levels& levels) {
  double updates = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    for (int level = levels.span_of(element).coarsest; level <= levels.span_of(element).own; ++level)
      updates += static_cast<double>(problem.type_of(element).shape.nodes * levels.steps_of(level));
  }
  return updates * stage_count(widest_polynomial(problem));
}

}  // namespace dgwave
