// Runs a survey's shots side by side on one device, each on a thread with a back end of its own. One shot's
// kernels then fill what another's leave of a GPU, and cover its work on the host.
#pragma once

#include <future>

#include "app/survey/shot_queue.hpp"
#include "core/stopwatch.hpp"
#include "kernels/device.hpp"

namespace dgwave {

/// How many of `shots` repay running at once, if each takes so many bytes on the device.
int shots_at_once(const Simulation& simulation, const Device& device, double bytes, std::size_t shots);

/// Threads call these at once.
struct ShotTasks {
  std::function<std::optional<ShotQueue::Claim>()> take;  // nothing ends the thread
  std::function<void(ShotResult)> deliver;
  std::function<bool()> must_stop;
  std::size_t steps;  // as for ShotRunner
};

class ShotThreads {
 public:
  ShotThreads(const Simulation& simulation, const Device& device)
      : simulation_(simulation), runner_(simulation), device_(device) {}
  ShotThreads(const ShotThreads&) = delete;
  ShotThreads& operator=(const ShotThreads&) = delete;
  ~ShotThreads() { is_stopped_ = true; }

  /// On the calling thread.
  void run_here(Backend& backend, const ShotTasks& tasks);
  /// On so many new ones, with `first`, which must outlive this, and as many more back ends as they need.
  void start(const Prepared<Backend>& first, int count, Tuning tuning, const ShotTasks& tasks);
  /// Throws what a thread threw.
  bool have_ended();
  void stop() { is_stopped_ = true; }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }

  [[nodiscard]] std::size_t leading_shot() const { return runner_.leading_shot(); }
  /// Of all shots so far.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// The wall time in which any was stepping.
  [[nodiscard]] double stepping_seconds() const;

 private:
  void start_one(Backend& backend, int parts, ShotTasks tasks);
  void note_batch(std::size_t steps, double seconds);

  const Simulation& simulation_;
  ShotRunner runner_;
  const Device& device_;
  Stopwatch clock_;
  mutable std::mutex mutex_;
  std::vector<Interval> stepping_;  // apart, and ascending
  std::atomic<std::size_t> steps_ = 0;
  std::atomic<bool> is_stopped_ = false;
  std::vector<Prepared<Backend>> more_;
  std::vector<std::future<void>> threads_;  // last, so that they are waited for before the rest goes
};

}  // namespace dgwave
