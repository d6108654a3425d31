#include "kernels/tuning/gpu.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <set>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "kernels/cuda/ceilings.hpp"
#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/tuning/cache.hpp"
#include "kernels/tuning/cubature_planner.hpp"
#include "kernels/tuning/tuner.hpp"

namespace dgwave::cuda {
namespace {

/// Below this many nodes a stage is bound by latency, and other plans win.
constexpr std::size_t small_mesh_nodes = 500'000;
/// Far more than any cache holds.
constexpr std::size_t timing_bytes = 256'000'000;

/// Copies of a mesh, or its first part, with `elements` in all.
Problem resized(const Operator& model, std::size_t elements) {
  std::vector<std::uint32_t> copied(elements);
  for (std::size_t i = 0; i < elements; ++i) copied[i] = static_cast<std::uint32_t>(i % model.elements);
  Problem problem{selection_of(model, copied), {}, {}};
  for (std::size_t face = 0; face < problem.op.links.size(); ++face) {
    std::uint32_t& link = problem.op.links[face];
    const std::size_t first = face / model.shape.faces / model.elements * model.elements;
    link = link / 4 < std::min(model.elements, elements - first) ? link + link_to(first, 0)
                                                                 : link_to(elements, 0);
  }
  return problem;
}

/// The fastest of a few runs of the two kinds of stage that a time step alternates.
double time_stages(CudaBackend& backend, int pairs) {
  double best = HUGE_VAL;
  for (int run = 0; run < 4; ++run) {
    best = std::min(best, time_on_device([&] {
                      for (int pair = 0; pair < pairs; ++pair) {
                        backend.apply({0, 0, 1, 1e-6, 0});
                        backend.apply({1, 0, 0, -1e-6, 0});
                      }
                    }));
  }
  return best / (2 * pairs);
}

struct CubatureKernel {
  CubaturePlan plan;
  std::string image;
};
using CubatureKernels = std::vector<CubatureKernel>;

/// Puts kernels through a trial, on the device.
class Examiner {
 public:
  /// One multiprocessor takes it all, or every block would have one team with one microblock.
  Examiner(const Trial& trial, const std::string& observers)
      : trial_(trial), backend_(trial.problem(), 1, observers) {}

  double error_of(const Plan& plan, const std::string& image, const CubatureKernels& cubature = {}) {
    backend_.use(plan, image);
    for (const CubatureKernel& kernel : cubature) backend_.use(kernel.plan, kernel.image);
    return trial_.error_of(backend_);
  }

  void examine(const Plan& plan, const std::string& image) {
    const double error = error_of(plan, image);
    if (error > trial_.tolerance()) fail("it differs from the reference by {:.1e}", error);
  }

 private:
  const Trial& trial_;
  CudaBackend backend_;
};

class Gpu final : public Device {
 public:
  Gpu(int index, DeviceDescription description) : index_(index), device_(std::move(description)) {
    select_device(index_);
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("cuda:{} ({})", index_, device_.name);
  }

  [[nodiscard]] Facts versions() const override {
    return {{"driver", driver_version()}, {"kernel_compiler", compiler_fingerprint()}};
  }

  [[nodiscard]] std::optional<std::size_t> own_memory() const override {
    select_device(index_);
    return free_memory();
  }

  [[nodiscard]] Prepared prepare(const Problem& problem, const Tuning& tuning) const override {
    select_device(index_);
    const Stopwatch watch;
    const Shape& shape = problem.op.shape;
    const bool small = problem.op.nodes() < small_mesh_nodes;
    const CacheKey key{shape, device_, compiler_fingerprint(), driver_version(),
                       fmt::format("{} mesh, {} family, {} s", small ? "small" : "large",
                                   tuning.family ? name_of(*tuning.family) : "any", tuning.seconds)};
    std::optional<CacheEntry> entry = std::nullopt;
    if (!tuning.search) entry = search(problem.op, small, tuning);
    if (!entry && !tuning.afresh) entry = recall(key, problem.op, tuning);
    if (!tuning.kept_plan.empty() && (!entry || describe(entry->plan) != tuning.kept_plan)) {
      if (std::optional<CacheEntry> kept = rebuild(problem.op, tuning)) entry = std::move(kept);
    }
    // Jobs that start together leave the tuning to the first.
    std::unique_ptr<FileLock> lock = entry ? nullptr : lock_entry(cache_directory(), key);
    if (!entry && !tuning.afresh) entry = recall(key, problem.op, tuning);
    if (!entry) {
      tuning.inform("Tuning kernels for this card, order and precision; later runs will reuse them.");
      entry = search(problem.op, small, tuning);
      try {
        store_entry(cache_directory(), key, *entry);
      } catch (const std::exception& error) {
        tuning.warn(fmt::format(
            "the tuned kernel could not be cached ({}). Set DGWAVE_CACHE to a writable directory.",
            error.what()));
      }
    }
    lock.reset();
    const CubatureKernels cubature = verified_cubature(problem, key, *entry, tuning);
    const double seconds = watch.seconds();

    auto backend = std::make_unique<CudaBackend>(problem, device_.multiprocessors, entry->observers);
    const Plan& plan = entry->plan;
    backend->use(plan, entry->stage);
    for (const CubatureKernel& kernel : cubature) backend->use(kernel.plan, kernel.image);
    return {std::move(backend),
            {{"family", name_of(plan.family)},
             {"description", describe(plan)},
             {"elements", plan.elements},
             {"threads", layout_of(shape, plan).threads},
             {"shared_bytes", allocated_shared_bytes(shape, plan, device_)},
             {"kernel_digest", digest(entry->stage)}},
            seconds};
  }

  [[nodiscard]] std::vector<Verdict> verify(const Trial& trial) const override {
    select_device(index_);
    const Shape& shape = trial.problem().op.shape;
    std::future<std::string> observers = compile_later(observer_program(shape));
    if (!trial.problem().cubature.groups.empty()) return verify_cubature(trial, observers.get());
    std::vector<std::pair<Plan, std::future<std::string>>> kernels;
    for (int instructions = newest_instructions(device_); instructions >= 70; instructions -= 10) {
      std::set<Family> families;
      for (const Candidate& candidate : plan_candidates(shape, device_, instructions)) {
        if (!candidate.rejection.empty() || !families.insert(candidate.plan.family).second) continue;
        kernels.emplace_back(candidate.plan, compile_later(stage_program(shape, candidate.plan)));
      }
    }
    Examiner examiner(trial, observers.get());
    std::vector<Verdict> verdicts;
    verdicts.reserve(kernels.size());
    for (auto& [plan, image] : kernels) {
      verdicts.push_back({fmt::format("{} sm{}", name_of(plan.family), plan.instructions),
                          examiner.error_of(plan, image.get())});
    }
    return verdicts;
  }

  [[nodiscard]] Ceilings ceilings(Precision precision) const override {
    select_device(index_);
    return measure_ceilings(device_, precision,
                            has_tensor_cores(device_, precision) ? newest_instructions(device_) : 70);
  }

 private:
  [[nodiscard]] std::future<std::string> compile_later(const Program& program) const {
    return std::async(std::launch::async, [=, this] { return compile(program, device_.capability).image; });
  }

  /// The tensor cores first, where there are any.
  [[nodiscard]] std::vector<Family> cubature_families(const Shape& shape, std::optional<Family> only) const {
    if (only) return {*only};
    if (has_tensor_cores(device_, shape.precision)) return {Family::tensor, Family::fma};
    return {Family::fma};
  }

  /// One for each kind that the problem has. With `key`, those in the cache are taken from there.
  [[nodiscard]] CubatureKernels compile_cubature(const Problem& problem, Family family,
                                                 const CacheKey* key) const {
    const Shape& shape = problem.op.shape;
    const PointCounts counts = problem.cubature.matrices.counts();
    std::vector<std::pair<CubaturePlan, std::future<std::string>>> images;
    for (int number = 0; number < cubature_kinds; ++number) {
      const auto kind = CubatureKind(number);
      if (!problem.cubature.has(kind)) continue;
      const CubaturePlan plan = plan_cubature(shape, counts, use_of(problem.cubature, kind), family, device_);
      images.emplace_back(plan, std::async(std::launch::async, [=, this] {
                            const Program program = cubature_program(shape, counts, plan);
                            const auto make = [&] { return compile(program, device_.capability).image; };
                            return key == nullptr ? make()
                                                  : cached_image(cache_directory(), *key,
                                                                 join(program.definitions), make);
                          }));
    }
    CubatureKernels kernels;
    for (auto& [plan, image] : images) kernels.push_back({plan, image.get()});
    return kernels;
  }

  [[nodiscard]] CubatureKernels verified_cubature(const Problem& problem, const CacheKey& key,
                                                  const CacheEntry& entry, const Tuning& tuning) const {
    if (problem.cubature.groups.empty()) return {};
    const Shape& shape = problem.op.shape;
    for (const Family family : cubature_families(shape, tuning.family)) {
      CubatureKernels kernels =
          compile_cubature(problem, family, tuning.search && !tuning.afresh ? &key : nullptr);
      std::vector<CubatureClass> classes;
      for (const CubatureKernel& kernel : kernels) {
        for (const CubatureClass& of : Trial::classes_of(shape, kernel.plan.use)) classes.push_back(of);
      }
      const Trial trial(shape, problem.op.matrices, 1, problem.cubature.matrices, classes);
      const double error = Examiner(trial, entry.observers).error_of(entry.plan, entry.stage, kernels);
      if (error <= trial.tolerance()) return kernels;
      tuning.warn(fmt::format(
          "the {} kernels for curved, graded and PML elements differ from the reference by {:.1e}",
          name_of(family), error));
    }
    fail(
        "no kernel for curved, graded or PML elements is right on this GPU. Run `dgwave verify`, or use "
        "--device cpu.");
  }

  [[nodiscard]] std::vector<Verdict> verify_cubature(const Trial& trial, const std::string& observers) const {
    const Shape& shape = trial.problem().op.shape;
    const std::vector<Candidate> candidates = plan_candidates(shape, device_, newest_instructions(device_));
    const Plan plan = std::find_if(candidates.begin(), candidates.end(), [](const Candidate& candidate) {
                        return candidate.rejection.empty();
                      })->plan;
    const std::shared_future<std::string> stage = compile_later(stage_program(shape, plan));
    Examiner examiner(trial, observers);
    std::vector<Verdict> verdicts;
    for (const Family family : cubature_families(shape, std::nullopt)) {
      const CubatureKernels kernels = compile_cubature(trial.problem(), family, nullptr);
      verdicts.push_back({name_of(family), examiner.error_of(plan, stage.get(), kernels)});
    }
    return verdicts;
  }

  /// A cached kernel is examined again: that costs milliseconds.
  [[nodiscard]] std::optional<CacheEntry> recall(const CacheKey& key, const Operator& op,
                                                 const Tuning& tuning) const {
    std::optional<CacheEntry> entry = load_entry(cache_directory(), key);
    try {
      if (entry)
        Examiner(Trial(op.shape, op.matrices, 1), entry->observers).examine(entry->plan, entry->stage);
    } catch (const std::exception& error) {
      tuning.warn(fmt::format("the cached kernel was rejected: {}", error.what()));
      entry.reset();
    }
    return entry;
  }

  [[nodiscard]] std::optional<CacheEntry> rebuild(const Operator& op, const Tuning& tuning) const {
    for (const Candidate& candidate : plan_candidates(op.shape, device_, newest_instructions(device_))) {
      const Plan& plan = candidate.plan;
      if (!candidate.rejection.empty() || describe(plan) != tuning.kept_plan ||
          tuning.family.value_or(plan.family) != plan.family)
        continue;
      std::future<std::string> observers = compile_later(observer_program(op.shape));
      CacheEntry entry{plan, compile(stage_program(op.shape, plan), device_.capability).image,
                       observers.get()};
      const Trial trial(op.shape, op.matrices, 1);
      if (Examiner(trial, entry.observers).error_of(plan, entry.stage) <= trial.tolerance()) return entry;
    }
    return std::nullopt;
  }

  [[nodiscard]] CacheEntry search(const Operator& op, bool small, const Tuning& tuning) const {
    const Shape& shape = op.shape;
    std::future<std::string> compiling = compile_later(observer_program(shape));
    std::vector<Candidate> candidates = plan_candidates(shape, device_, newest_instructions(device_));
    std::erase_if(candidates,
                  [&](const Candidate& c) { return tuning.family && c.plan.family != *tuning.family; });
    if (candidates.empty()) {
      refuse("", "--kernels: {} has no tensor cores for this precision. Use --kernels fma.", device_.name);
    }

    const std::size_t element_bytes = op.element_values() * shape.real_bytes;
    const Problem timed =
        resized(op, small ? op.elements : std::min(timing_bytes, free_memory() / 8) / element_bytes);
    // Zeros draw less power, and so run at a higher clock, than real fields.
    std::vector<double> values(timed.op.values());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<double>(i * 7919 % 2003) / 1001 - 1;
    const std::string observers = compiling.get();
    CudaBackend stopwatch(timed, device_.multiprocessors, observers);
    stopwatch.upload(0, 0, values);
    const Trial trial(shape, op.matrices, 1);
    Examiner examiner(trial, observers);

    const Workbench workbench{
        [&](const Plan& plan) { return compile(stage_program(shape, plan), device_.capability).image; },
        [&](const Plan& plan, const std::string& image) { examiner.examine(plan, image); },
        [&](const Plan& plan, const std::string& image) {
          stopwatch.use(plan, image);
          return time_stages(stopwatch, small ? 20 : 2);
        }};
    const Search extent = tuning.search ? Search{.seconds = tuning.seconds,
                                                 .exhaustive = tuning.exhaustive,
                                                 .threads = omp_get_num_procs()}
                                        : Search{.seconds = 0};
    Tuned tuned = tune(candidates, workbench, extent);
    report(candidates, tuned, timed.op.nodes(), tuning);
    return {tuned.plan, std::move(tuned.image), observers};
  }

  static void report(const std::vector<Candidate>& candidates, const Tuned& tuned, std::size_t nodes,
                     const Tuning& tuning) {
    for (const Attempt& attempt : tuned.attempts) {
      if (!attempt.failure.empty()) {
        tuning.warn(fmt::format("plan rejected, {}: {}", describe(attempt.plan), attempt.failure));
      } else if (tuning.explain) {
        tuning.explain(fmt::format("{:9.1f} us {:7.2f} Gnode-stages/s  {}", 1e6 * attempt.seconds,
                                   static_cast<double>(nodes) / attempt.seconds / 1e9,
                                   describe(attempt.plan)));
      }
    }
    if (!tuning.explain) return;
    std::size_t untried = candidates.size() - tuned.attempts.size();
    for (const Candidate& candidate : candidates) {
      if (candidate.rejection.empty()) continue;
      tuning.explain(fmt::format("rejected: {:<24} {}", candidate.rejection, describe(candidate.plan)));
      --untried;
    }
    tuning.explain(
        fmt::format("{} more plans were not near the fastest; --exhaustive times them too.", untried));
  }

  int index_;
  DeviceDescription device_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index, const DeviceDescription& description) {
  return std::make_unique<Gpu>(index, description);
}

}  // namespace dgwave::cuda
