#include "app/survey/shot_threads.hpp"

#include <numeric>

#include "app/setup.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/subproblems/coupled.hpp"

namespace dgwave {

int shots_at_once(const Simulation& simulation, const Device& device, double bytes, std::size_t shots) {
  constexpr double values_that_fill_a_gpu = 1e6, values_for_a_core = 1e6, most_on_a_gpu = 8;
  const auto values = static_cast<double>(simulation.space.nodes()) * simulation.space.fields();
  const std::optional<std::size_t> own = device.own_memory();
  double useful = own ? std::clamp(std::round(values_that_fill_a_gpu / values), 2.0, most_on_a_gpu)
                      : std::floor(cpu::threads() / std::ceil(values / values_for_a_core));
  // The first is on the device already.
  const double fitting = 1 + 0.4 * (own ? static_cast<double>(*own) : host_memory() / 4) / bytes;
  return static_cast<int>(std::max(1.0, std::min({useful, fitting, static_cast<double>(shots)})));
}

void ShotThreads::run_here(Backend& backend, const ShotTasks& tasks) {
  const auto goes_on = [&] { return !is_stopped_ && !tasks.must_stop(); };
  while (goes_on()) {
    const std::optional<ShotQueue::Claim> claim = tasks.take();
    if (!claim) return;
    std::optional<ShotResult> result =
        runner_.run(claim->shot, backend, tasks.steps, [&](std::size_t steps, double seconds) {
          note_batch(steps, seconds);
          return goes_on();
        });
    if (result) tasks.deliver(std::move(*result));
  }
}

void ShotThreads::start(const Prepared<Backend>& first, int count, Tuning tuning, const ShotTasks& tasks) {
  // A CPU's back end keeps the cores that it was made with.
  const bool shares_cores = !device_.own_memory() && count > 1;
  if (shares_cores) cpu::set_threads(std::max(1, cpu::threads() / count));
  tuning.kept_plan = description_of(first.plan);
  for (int i = shares_cores ? 0 : 1; i < count; ++i)
    more_.push_back(prepare_serial(device_, simulation_.problem(), simulation_.time.levels, tuning));
  // Two shots do best if each may take the whole device, and more if they keep to their parts.
  const int parts = count > 2 ? count : 1;
  if (!shares_cores) start_one(*first.backend, parts, tasks);
  for (const Prepared<Backend>& each : more_) start_one(*each.backend, parts, tasks);
}

void ShotThreads::start_one(Backend& backend, int parts, ShotTasks tasks) {
  std::ignore = backend.collect();  // waits for what this thread has queued for it
  threads_.push_back(std::async(std::launch::async,
                                [this, &backend, parts, tasks = std::move(tasks), cores = cpu::threads()] {
                                  const std::shared_ptr<void> service = device_.serve_this_thread(parts);
                                  cpu::set_threads(cores);
                                  run_here(backend, tasks);
                                }));
}

bool ShotThreads::have_ended() {
  for (std::future<void>& thread : threads_) {
    if (thread.valid() && thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready) thread.get();
  }
  return std::ranges::none_of(threads_, &std::future<void>::valid);
}

void ShotThreads::note_batch(std::size_t steps, double seconds) {
  steps_ += steps;
  const std::scoped_lock lock(mutex_);
  const double now = clock_.seconds();
  Interval batch{now - seconds, now};
  for (; !stepping_.empty() && stepping_.back().last >= batch.first; stepping_.pop_back())
    batch.first = std::min(batch.first, stepping_.back().first);
  stepping_.push_back(batch);
}

double ShotThreads::stepping_seconds() const {
  const std::scoped_lock lock(mutex_);
  return std::transform_reduce(stepping_.begin(), stepping_.end(), 0.0, std::plus(),
                               std::mem_fn(&Interval::length));
}

}  // namespace dgwave
