#include "kernels/tuning/cubature_kernels.hpp"

#include "core/lists.hpp"
#include "core/text.hpp"
#include "kernels/tuning/cubature_planner.hpp"
#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {
namespace {

/// The tensor cores first, where there are any.
std::vector<Family> cubature_families(const Shape& shape, const DeviceDescription& device,
                                      std::optional<Family> only) {
  if (only) return {*only};
  if (has_tensor_cores(device, shape.precision)) return {Family::tensor, Family::fma};
  return {Family::fma};
}

/// With `key`, those in the cache are taken from there.
CubatureKernels compile_cubature(const Problem& problem, const DeviceDescription& device, Family family,
                                 const CacheKey* key) {
  const Shape& shape = problem.shape();
  const PointCounts counts = problem.type().cubature.counts();
  std::vector<std::pair<CubaturePlan, std::future<std::string>>> images;
  for (int number = 0; number < cubature_kinds; ++number) {
    const auto kind = BlockKind(number);
    if (!problem.has(kind)) continue;
    const CubaturePlan plan = plan_cubature(shape, counts, use_of(problem, kind), family, device);
    const auto image = [=] {
      const Program program = cubature_program(shape, counts, plan);
      const auto make = [&] { return compile(program, device.capability).image; };
      return key == nullptr ? make() : cached_image(cache_directory(), *key, join(program.definitions), make);
    };
    images.emplace_back(plan, std::async(std::launch::async, image));
  }
  return transformed(images, [](auto& each) { return CubatureKernel{each.first, each.second.get()}; });
}

}  // namespace

CubatureKernels verified_cubature(const Problem& problem, const CacheKey& key, const CacheEntry& entry,
                                  const Tuning& tuning) {
  if (problem.cubature_blocks().empty()) return {};
  const Shape& shape = problem.shape();
  for (const Family family : cubature_families(shape, key.device, tuning.family)) {
    CubatureKernels kernels =
        compile_cubature(problem, key.device, family, tuning.search && !tuning.afresh ? &key : nullptr);
    std::vector<BlockClass> classes;
    for (const CubatureKernel& kernel : kernels) {
      for (const BlockClass& of : Trial::classes_of(shape, kernel.plan.use)) classes.push_back(of);
    }
    const Trial trial(problem.type(), 1, classes, entry.plan.use);
    const double error = GpuTrial(trial, entry.observers).error_of(entry.plan, entry.stage, kernels);
    if (error <= trial.tolerance()) return kernels;
    tuning.warn(
        fmt::format("the {} kernels for curved, graded and PML elements differ from the reference by {:.1e}",
                    name_of(family), error));
  }
  fail(
      "no kernel for curved, graded or PML elements is right on this GPU. Run `dgwave verify`, or use "
      "--device cpu.");
}

std::vector<Verdict> verify_cubature(const Trial& trial, const DeviceDescription& device,
                                     const std::string& observers) {
  const Shape& shape = trial.problem().shape();
  const Plan plan = first_plan(shape, device, newest_instructions(device), stage_use(trial.problem()));
  const std::shared_future<std::string> stage = compile_later(stage_program(shape, plan), device.capability);
  GpuTrial gpu_trial(trial, observers);
  std::vector<Verdict> verdicts;
  for (const Family family : cubature_families(shape, device, std::nullopt)) {
    const CubatureKernels kernels = compile_cubature(trial.problem(), device, family, nullptr);
    verdicts.push_back({name_of(family), gpu_trial.error_of(plan, stage.get(), kernels)});
  }
  return verdicts;
}

}  // namespace dgwave::cuda
