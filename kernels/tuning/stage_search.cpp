#include "kernels/tuning/stage_search.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>

#include "kernels/tuning/gpu_trial.hpp"
#include "kernels/tuning/tuner.hpp"

namespace dgwave::cuda {
namespace {

/// Of the state on which a large mesh's plans are timed. The least is far more than any cache holds. Beyond
/// it, the mesh's own size is taken, since some plans lose up to a tenth as it grows.
constexpr std::size_t least_timed_bytes = 256'000'000, most_timed_bytes = 1'500'000'000;

/// Copies of a mesh, or its first part, with `elements` in all.
Problem resized(const Problem& original, std::size_t elements) {
  const Operator& model = original.op;
  std::vector<std::uint32_t> copied(elements);
  for (std::size_t i = 0; i < elements; ++i) copied[i] = static_cast<std::uint32_t>(i % model.elements);
  Problem problem{original.types, selection_of(model, copied), {}};
  problem.blocks = plain_blocks(problem.op, elements);
  for (const Block& from : original.blocks) {
    if (!from.is_hex()) continue;
    Block block{from.type, from.of, {}, {}, from.hex};
    const std::size_t size = from.data.size() / from.elements.size();
    for (std::size_t first = 0; first < elements; first += model.elements) {
      for (std::size_t i = 0; i < from.elements.size() && first + from.elements[i] < elements; ++i) {
        block.elements.push_back(static_cast<std::uint32_t>(first + from.elements[i]));
        block.data.insert(block.data.end(), &from.data[i * size], &from.data[i * size] + size);
      }
    }
    if (!block.elements.empty()) problem.blocks.push_back(std::move(block));
  }
  problem.memory.table = original.memory.table;
  for (std::uint32_t element = 0; element < elements; ++element) {
    if (copied[element] < original.plain_elements())
      problem.memory.add_copy(element, problem.shape(), original.memory, copied[element]);
  }
  // The kernel was compiled for memory, though the first part of the mesh may have none.
  if (stage_use(original).memory && problem.memory.elements.empty())
    problem.memory.add_copy(0, problem.shape(), original.memory, original.memory.elements.front());
  for (std::size_t face = 0; face < problem.op.links.size(); ++face) {
    std::uint32_t& link = problem.op.links[face];
    const std::size_t first = face / model.faces / model.elements * model.elements;
    link = cell_of(link) < std::min(model.elements, elements - first) ? link + link_to(first, 0)
                                                                      : link_to(elements, 0);
  }
  return problem;
}

/// Zeros draw less power, and so run at a higher clock, than real fields.
void fill_fields(CudaBackend& backend, const Problem& problem) {
  const std::size_t each = problem.shape().element_values(), all = problem.op.elements * each;
  std::vector<double> values((1'000'000 / each) * each);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i * 7919 % 2003) / 1001 - 1;
  for (std::size_t first = 0; first < all; first += values.size())
    backend.upload(ArrayId::fields, 0, first, std::span(values).first(std::min(values.size(), all - first)));
}

/// The fastest of a few runs of the two kinds of stage that a time step alternates.
double time_stages(CudaBackend& backend, int pairs) {
  double best = HUGE_VAL;
  for (int run = 0; run < 4; ++run) {
    best = std::min(best, time_on_device([&] {
                      for (int pair = 0; pair < pairs; ++pair) {
                        backend.enqueue(Stage{0, 0, 1, 1e-6, 0});
                        backend.enqueue(Stage{1, 0, 0, -1e-6, 0});
                      }
                    }));
  }
  return best / (2 * pairs);
}

void report(const std::vector<Candidate>& candidates, const Tuned& tuned, std::size_t nodes,
            const Tuning& tuning) {
  if (!tuning.explain) return;
  for (const Attempt& attempt : tuned.attempts) {
    if (!attempt.failure.empty()) continue;
    tuning.explain(fmt::format("{:9.1f} us {:7.2f} Gnode-stages/s  {}", 1e6 * attempt.seconds,
                               static_cast<double>(nodes) / attempt.seconds / 1e9, describe(attempt.plan)));
  }
  std::size_t untried = candidates.size() - tuned.attempts.size();
  for (const Candidate& candidate : candidates) {
    if (candidate.rejection.empty()) continue;
    tuning.explain(fmt::format("rejected: {:<24} {}", candidate.rejection, describe(candidate.plan)));
    --untried;
  }
  tuning.explain(
      fmt::format("{} more plans were not near the fastest; --exhaustive times them too.", untried));
}

Tuned fastest_of(const std::vector<Candidate>& candidates, TuningSteps steps, const Problem& problem,
                 const DeviceDescription& device, const std::shared_future<std::string>& observers,
                 const Tuning& tuning, const CacheEntry* earlier) {
  const std::size_t memories = state_array(ArrayId::medium_memory).size(problem) / problem.op.elements;
  const std::size_t state_bytes = (problem.shape().element_values() + memories) * problem.shape().real_bytes;
  const std::size_t timed_bytes = std::min(
      std::clamp(problem.op.elements * state_bytes, least_timed_bytes, most_timed_bytes), free_memory() / 8);
  const Problem timed = resized(problem, is_small(problem) ? problem.op.elements : timed_bytes / state_bytes);
  std::optional<CudaBackend> stopwatch;
  steps.time = [&](const Plan& plan, const std::string& image) {
    if (!stopwatch) fill_fields(stopwatch.emplace(timed, device.multiprocessors, observers.get()), timed);
    stopwatch.value().use(plan, image);
    return time_stages(stopwatch.value(), is_small(problem) ? 20 : 2);
  };
  Tuned tuned = tune(candidates, steps,
                     {.seconds = tuning.seconds,
                      .budget = tuning.budget,
                      .earlier = earlier,
                      .exhaustive = tuning.exhaustive,
                      .threads = omp_get_num_procs()});
  report(candidates, tuned, timed.nodes(), tuning);
  return tuned;
}

}  // namespace

CacheEntry search_stage(const Problem& problem, const DeviceDescription& device, const Tuning& tuning,
                        const CacheEntry* earlier) {
  const Shape& shape = problem.shape();
  first_plan(shape, device, newest_instructions(device), stage_use(problem));  // refuses a card that has none
  const std::shared_future<std::string> observers =
      earlier != nullptr ? std::async(std::launch::deferred, [&] { return earlier->observers; })
                         : compile_later(observer_program(shape), device.capability);
  const std::vector<Candidate> candidates =
      plan_candidates(shape, device, newest_instructions(device), stage_use(problem));
  const Trial trial(problem.type(), 1, {}, stage_use(problem));
  std::optional<GpuTrial> gpu_trial;
  const TuningSteps untimed{
      [&](const Plan& plan) { return compile(stage_program(shape, plan), device.capability).image; },
      [&](const Plan& plan, const std::string& image) {
        (gpu_trial ? *gpu_trial : gpu_trial.emplace(trial, observers.get())).require_pass(plan, image);
      },
      [](const Plan& /*plan*/, const std::string& /*image*/) { return 0.0; }};
  Tuned tuned = tuning.search ? fastest_of(candidates, untimed, problem, device, observers, tuning, earlier)
                              : tune(candidates, untimed, {});
  for (const Attempt& attempt : tuned.attempts) {
    if (!attempt.failure.empty())
      tuning.warn(fmt::format("plan rejected, {}: {}", describe(attempt.plan), attempt.failure));
  }
  return {tuned.plan, std::move(tuned.image), observers.get(), tuned.progress};
}

}  // namespace dgwave::cuda
