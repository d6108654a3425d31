#include "solver/time/cost_model.hpp"

#include <fmt/format.h>

#include <set>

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
int launches_of(const Problem& problem, const Levels& levels, int level, const Distribution& distribution) {
  std::set<std::array<int, 2>> own;
  for (const Block& block : problem.blocks) {
    if (std::ranges::any_of(block.elements, [&](auto e) { return levels.span_of(e).has(level); }))
      own.insert({block.type, block.is_cubature() ? static_cast<int>(block.of.kind) : -1});
  }
  std::set<int> types;
  int kinds = 0;
  for (const auto& [type, kind] : distribution.united(own)) {
    types.insert(type);
    kinds += kind >= 0 ? 1 : 0;
  }
  const bool has_mortars = distribution.any(!problem.mortars.empty());
  const int each = (levels.is_local() ? level_launches : 1) + (types.size() > 1 || has_mortars ? 1 : 0);
  return each * static_cast<int>(types.size()) + cubature_launches * kinds;
}

}  // namespace

std::size_t whole_nodes(const Problem& problem, const Distribution& distribution) {
  if (distribution.is_whole()) return problem.nodes();
  std::size_t nodes = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element)
    nodes += distribution.owns(element) ? problem.type_of(element).shape.nodes : 0;
  return distribution.count(nodes);
}

CostModel costs_of(const Problem& problem, const Distribution& distribution) {
  CostModel costs{element_costs(problem)};
  const double elements =
      static_cast<double>(whole_nodes(problem, distribution)) / problem.types.back().shape.nodes;
  costs.launch = std::min(level_launches * gpu_launch(problem), elements / 100);
  return costs;
}

Gain predicted_gain(const Problem& problem, const Levels& levels, double global_steps,
                    const Distribution& distribution) {
  if (!levels.is_local()) return {1, 1, 1};
  const CostModel costs = costs_of(problem, distribution);
  const std::vector<double> work = level_work(levels, problem.op.elements, costs, distribution);
  const double launch = gpu_launch(problem);
  double all = 0, own = 0, stepped = 0, launches = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    if (!distribution.owns(element)) continue;
    all += costs.of(element);
    own += costs.of(element) * static_cast<double>(levels.steps_of(levels.spans[element].own));
  }
  distribution.add_up({&all, &own});
  for (int level = 0; level < levels.count(); ++level) {
    stepped += work[level] * static_cast<double>(levels.steps_of(level));
    launches += launches_of(problem, levels, level, distribution) * launch *
                static_cast<double>(levels.steps_of(level));
  }
  return {global_steps * all / own, global_steps * all / stepped,
          global_steps * (all + launches_of(problem, {}, 0, distribution) * launch) / (stepped + launches)};
}

Estimate seconds_a_step(const Problem& problem, const Gain& gain, const Distribution& distribution) {
  const Shape& shape = problem.types.back().shape;
  const double stages = stage_count(widest_polynomial(problem));
  const double bytes = level_work({}, problem.op.elements, {element_costs(problem)}, distribution).front() *
                       shape.nodes * bytes_per_node(shape);
  const double geometry = shape.order == 1 ? 1.25 : 1;  // there it is as large as the fields
  return {stages * bytes / cpu_bytes_a_second / gain.cpu,
          stages *
              (geometry * bytes / gpu_bytes_a_second +
               launches_of(problem, {}, 0, distribution) * launch_seconds) /
              gain.gpu};
}

std::optional<std::string> advice_for_gpus(const Gain& gain) {
  if (1 / gain.gpu < least_gain) return {};
  return fmt::format("On a GPU, `time.local: off` should be about {:.2g} times as fast as these levels.",
                     1 / gain.gpu);
}

double node_stages_a_step(const Problem& problem, const Levels& levels, const Distribution& distribution) {
  double updates = 0;
  for (std::size_t element = 0; element < problem.op.elements; ++element) {
    if (!distribution.owns(element)) continue;
    for (int level = levels.span_of(element).coarsest; level <= levels.span_of(element).own; ++level)
      updates += static_cast<double>(problem.type_of(element).shape.nodes * levels.steps_of(level));
  }
  return distribution.sum(updates) * stage_count(widest_polynomial(problem));
}

}  // namespace dgwave
