#include "kernels/tuning/gpu.hpp"

#include <future>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/lists.hpp"
#include "core/stopwatch.hpp"
#include "kernels/cuda/ceilings.hpp"
#include "kernels/tuning/cubature_kernels.hpp"
#include "kernels/tuning/cubature_planner.hpp"
#include "kernels/tuning/planner.hpp"
#include "kernels/tuning/stage_search.hpp"

namespace dgwave::cuda {
namespace {

/// Whatever its elements ask of it, since another rank's may be of other classes.
bool is_kept(Plan plan, const Tuning& tuning) {
  plan.use = {};
  return (tuning.kept_plan + " ").starts_with(describe(plan) + " ");
}

class Gpu final : public Device {
 public:
  Gpu(int index, DeviceDescription description) : index_(index), device_(std::move(description)) {
    select_device(index_);
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("cuda:{} ({})", index_, device_.name);
  }

  [[nodiscard]] std::string uuid() const override { return device_.uuid; }

  [[nodiscard]] Facts versions() const override {
    return {{"driver", driver_version()}, {"kernel_compiler", compiler_fingerprint()}};
  }

  [[nodiscard]] std::optional<std::size_t> own_memory() const override {
    select_device(index_);
    return free_memory();
  }

  [[nodiscard]] std::shared_ptr<void> serve_this_thread(int parts) const override {
    select_device(index_);
    return launch_in_graphs(parts);
  }

  [[nodiscard]] Prepared<SubproblemBackend> prepare(const Problem& problem,
                                                    const Tuning& tuning) const override {
    select_device(index_);
    const Stopwatch watch;
    const Shape& shape = problem.shape();
    if (tuning.family == Family::tensor && !has_tensor_cores(device_, shape.precision))
      refuse("", "--kernels: {} has no tensor cores for this precision. Use --kernels fma.", device_.name);
    const CacheKey key{shape, device_, compiler_fingerprint(), driver_version(),
                       fmt::format("{}{} mesh, {} s", is_small(problem) ? "small" : "large",
                                   describe(stage_use(problem)), tuning.seconds)};
    std::optional<CacheEntry> entry = std::nullopt;
    if (!tuning.search) entry = search_stage(problem, device_, tuning);
    if (!entry && !tuning.afresh) entry = recall(key, problem, tuning);
    if (!tuning.kept_plan.empty() && (!entry || !is_kept(entry->plan, tuning))) {
      if (std::optional<CacheEntry> kept = rebuild(problem, tuning)) entry = std::move(kept);
    }
    // A sweep's members share one budget.
    Tuning own = tuning;
    const auto needs_search = [&] {
      own.budget = tuning.budget - (entry && tuning.is_budget_shared ? entry->search.seconds : 0);
      if (entry) note_compile_time(*entry);
      return !entry || (!entry->search.is_finished && tuning.kept_plan.empty() &&
                        own.budget > 1.5 * entry->search.compile_seconds);
    };
    // Jobs that start together leave the tuning to the first.
    std::unique_ptr<FileLock> lock = needs_search() ? lock_entry(cache_directory(), key) : nullptr;
    if (needs_search() && !tuning.afresh) entry = recall(key, problem, tuning);
    if (needs_search()) {
      tuning.inform("Tuning kernels for this card, order and precision; later runs will reuse them.");
      entry = search_stage(problem, device_, own, entry ? &*entry : nullptr);
      note_compile_time(*entry);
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
    const bool tensor = !cubature.empty() && cubature.front().plan.instructions >= 80;
    return {std::move(backend),
            {{"family", name_of(tensor ? Family::tensor : Family::fma)},
             {"description", describe(plan)},
             {"elements", plan.elements},
             {"threads", layout_of(shape, plan).threads},
             {"shared_bytes", allocated_shared_bytes(shape, plan, device_)},
             {"kernel_digest", digest(entry->stage)}},
            seconds};
  }

  [[nodiscard]] std::vector<Verdict> verify(const Trial& trial) const override {
    select_device(index_);
    const Shape& shape = trial.problem().shape();
    std::future<std::string> observers = compile_later(observer_program(shape), device_.capability);
    if (!trial.problem().cubature_blocks().empty()) return verify_cubature(trial, device_, observers.get());
    std::vector<std::pair<Plan, std::future<std::string>>> kernels;
    for (int instructions = newest_instructions(device_); instructions >= 70; instructions -= 10) {
      const Plan plan = first_plan(shape, device_, instructions, stage_use(trial.problem()));
      kernels.emplace_back(plan, compile_later(stage_program(shape, plan), device_.capability));
    }
    GpuTrial gpu_trial(trial, observers.get());
    return transformed(kernels, [&](auto& kernel) {
      auto& [plan, image] = kernel;
      return Verdict{fmt::format("fma sm{}", plan.instructions), gpu_trial.error_of(plan, image.get())};
    });
  }

  [[nodiscard]] Ceilings ceilings(Precision precision) const override {
    select_device(index_);
    return measure_ceilings(device_, precision,
                            has_tensor_cores(device_, precision) ? newest_instructions(device_) : 70);
  }

 private:
  /// The compiler has a cache of its own, so a second level's kernel seems to compile in no time.
  void note_compile_time(CacheEntry& entry) const {
    slowest_compile_ = entry.search.compile_seconds =
        std::max(slowest_compile_, entry.search.compile_seconds);
  }

  /// A cached kernel is examined again: that costs milliseconds.
  [[nodiscard]] std::optional<CacheEntry> recall(const CacheKey& key, const Problem& problem,
                                                 const Tuning& tuning) const {
    std::optional<CacheEntry> entry = load_entry(cache_directory(), key);
    try {
      if (entry)
        GpuTrial(Trial(problem.type(), 1, {}, stage_use(problem)), entry->observers)
            .require_pass(entry->plan, entry->stage);
    } catch (const std::exception& error) {
      tuning.warn(fmt::format("the cached kernel was rejected: {}", error.what()));
      entry.reset();
    }
    return entry;
  }

  [[nodiscard]] std::optional<CacheEntry> rebuild(const Problem& problem, const Tuning& tuning) const {
    for (const Candidate& candidate :
         plan_candidates(problem.shape(), device_, newest_instructions(device_), stage_use(problem))) {
      const Plan& plan = candidate.plan;
      if (!candidate.rejection.empty() || !is_kept(plan, tuning)) continue;
      std::future<std::string> observers =
          compile_later(observer_program(problem.shape()), device_.capability);
      CacheEntry entry{plan, compile(stage_program(problem.shape(), plan), device_.capability).image,
                       observers.get()};
      const Trial trial(problem.type(), 1, {}, stage_use(problem));
      if (GpuTrial(trial, entry.observers).error_of(plan, entry.stage) <= trial.tolerance()) return entry;
    }
    return std::nullopt;
  }

  int index_;
  DeviceDescription device_;
  mutable double slowest_compile_ = 0;  // in seconds
};

}  // namespace

std::unique_ptr<Device> open_gpu(int index, const DeviceDescription& description) {
  return std::make_unique<Gpu>(index, description);
}

}  // namespace dgwave::cuda
