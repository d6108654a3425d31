#include "app/survey/survey.hpp"

#include <condition_variable>

#include "app/commands/commands.hpp"
#include "app/survey/shot_threads.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "io/scene.hpp"
#include "io/stored_run.hpp"
#include "io/survey_results.hpp"
#include "solver/time/cost_model.hpp"

namespace dgwave {
namespace {

using namespace std::chrono_literals;

class SurveyOwner {
 public:
  explicit SurveyOwner(const RunContext& context)
      : context_(context),
        simulation_(context.setup.simulation),
        shots_(simulation_.space.model.shots.size()),
        results_(simulation_, context.directory, context.checkpoint != nullptr),
        queue_(context.directory, context.fingerprint.digest(), shots_),
        summary_(first_summary(context, 0)),
        threads_(simulation_, context.device) {
    summary_.update({{"shots", shots_},
                     {"shots_completed", results_.count()},
                     {"shots_at_once", 1},
                     {"shots_by_helpers", 0},
                     {"resumed_at_step", nullptr},
                     {"resumed_at_shot", context.checkpoint != nullptr ? Json(results_.count()) : Json()}});
    if (context.checkpoint == nullptr || !stored_status(context.directory).exists) return;
    for (const Json& warning :
         Json::parse(read_file(context.directory / output_name::summary)).value("warnings", Json::array()))
      is_new_warning(warning);
  }

  int execute(const DirectoryClaim& claim, const Tuning& tuning, bool alone,
              const std::function<void()>& invited) {
    summary_["seconds"]["setup"] = context_.clock.seconds() - context_.prepared.tuning_seconds;
    catch_stop_signals();
    write_summary();
    std::string failure;
    try {
      context_.checkpoint != nullptr
          ? tuning.inform(fmt::format("Resuming with {} of {} shots completed.", results_.count(), shots_))
          : begin(claim);
      run_shots(tuning, alone, invited);
      if (is_complete()) results_.finish();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    threads_.stop();
    changed_.notify_all();
    queue_.dismiss();
    progress_.reset();
    summary_["status"] = !failure.empty() ? "failed" : is_complete() ? "completed" : "interrupted";
    if (!failure.empty()) summary_["failure"] = failure;
    write_summary();
    if (!failure.empty()) fail("{}", failure);
    if (!is_complete()) {
      print_error(fmt::format(
          "stopped by {} with {} of {} shots completed. They are in {}; --resume goes on with the next.",
          stop_requested() ? "a signal" : "checkpoint.walltime", results_.count(), shots_,
          context_.directory.string()));
      return exit_stopped;
    }
    std::error_code still_in_use;
    std::filesystem::remove(context_.directory / output_name::checkpoint);
    std::filesystem::remove_all(context_.directory / output_name::shot_queue, still_in_use);
    tuning.inform(fmt::format(
        "Completed {} shots of {} steps in {} at {:.3g} Gnode-stages/s.\nResults are in {}", shots_,
        results_.steps(), format_duration(clock_.seconds()), rate() / 1e9, context_.directory.string()));
    return exit_done;
  }

 private:
  [[nodiscard]] bool is_complete() const { return results_.count() == shots_; }
  [[nodiscard]] double rate() const {
    return threads_.steps() == 0 ? 0
                                 : simulation_.totals.node_stages_a_step *
                                       static_cast<double>(threads_.steps()) / threads_.stepping_seconds();
  }

  /// The checkpoint gives helpers and a resumed survey the same mesh and step.
  void begin(const DirectoryClaim& claim) const {
    claim.clear(output_plan(context_.the_case, &simulation_.space));
    replace_file(context_.directory / output_name::case_file, context_.setup.resolved.resolved_text());
    write_scene(simulation_.space, scene_faces(simulation_.space), context_.directory);
    write_checkpoint(context_.directory,
                     {context_.fingerprint.with_mesh_of(context_.setup.resolved).text(),
                      description_of(context_.prepared.plan),
                      continuation_of(simulation_, 0),
                      {},
                      {},
                      {},
                      context_.setup.mesh_keys.dump()},
                     simulation_, nullptr);
  }

  void run_shots(const Tuning& tuning, bool alone, const std::function<void()>& invited) {
    store();
    queue_.reset(results_.completed());
    held_ = results_.completed();
    ShotTasks tasks{[this] { return take(); }, [this](ShotResult result) { deliver(std::move(result)); },
                    [this] { return is_out_of_time(context_.the_case, context_.clock); }, results_.steps()};
    // Only the main thread may talk to other ranks.
    if (!alone)
      tasks.deliver = [this](ShotResult result) {
        delivered_.push_back(std::move(result));
        store();
      };
    if (simulation_.space.model.decay && results_.steps() == 0) {
      const std::size_t leading = threads_.leading_shot();
      ShotTasks first = tasks;
      first.take = [&] {
        std::optional<ShotQueue::Claim> claim = held_[leading] ? std::nullopt : queue_.take_over(leading);
        held_[leading] = true;
        return claim;
      };
      threads_.run_here(*context_.prepared.backend, first);
      store();
      tasks.steps = results_.steps();
    }
    if (is_complete() || tasks.must_stop()) return;
    if (alone)
      queue_.invite({context_.fingerprint.digest(), tasks.steps, context_.device.own_memory().has_value()});
    invited();
    const std::size_t share = (shots_ - results_.count() + context_.ranks - 1) / context_.ranks;
    const int count =
        alone ? shots_at_once(simulation_, context_.device, context_.setup.memory.backend, share) : 1;
    summary_["shots_at_once"] = count;
    shot_steps_ = tasks.steps > 0 ? tasks.steps : simulation_.time.schedule.steps;
    if (!context_.quiet) progress_.emplace(results_.count() * shot_steps_, shots_ * shot_steps_);
    if (!alone) return threads_.run_here(*context_.prepared.backend, tasks);
    threads_.start(context_.prepared, count, tuning, tasks);
    store_until_ended();
  }

  /// When all are taken, it waits in case a helper gives one up.
  std::optional<ShotQueue::Claim> take() {
    std::optional<ShotQueue::Claim> claim = queue_.take();
    std::unique_lock lock(mutex_);
    // Two of its own threads may race for a shot that is just being taken.
    if (claim && held_[claim->shot]) claim.reset();
    while (!claim && std::ranges::count(held_, false) > 0 && !threads_.is_stopped() &&
           !is_out_of_time(context_.the_case, context_.clock)) {
      changed_.wait_for(lock, 50ms);
      claim = queue_.take();
      for (std::size_t shot = 0; shot < shots_ && !claim; ++shot)
        claim = held_[shot] ? std::nullopt : queue_.take_over(shot);
    }
    if (claim) held_[claim->shot] = true;
    return claim;
  }

  /// A slow disk holds the shots back, which bounds the memory.
  void deliver(ShotResult result) {
    std::unique_lock lock(mutex_);
    while (delivered_.size() > 8 && !threads_.is_stopped()) changed_.wait_for(lock, 50ms);
    delivered_.push_back(std::move(result));
    changed_.notify_all();
  }

  void store_until_ended() {
    for (bool ended = false; !ended; store()) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, is_complete() ? 1ms : 50ms, [this] { return !delivered_.empty(); });
      lock.unlock();
      store();  // before a failure can be thrown
      ended = threads_.have_ended();
    }
  }

  void store() {
    const auto add = [&](const std::vector<ShotResult>& some) {
      results_.add(some);
      for (const ShotResult& result : some) {
        for (const Warning& warning : result.warnings) {
          const std::string text = context_.the_case.cite(
              warning.key, fmt::format("in shot {}, {}", result.shot, warning.message));
          if (summary_["warnings"].size() < most_warnings && is_new_warning(text)) print_warning(text);
        }
      }
    };
    const std::size_t before = results_.count();
    std::unique_lock lock(mutex_);
    const std::vector<ShotResult> own = std::exchange(delivered_, {});
    lock.unlock();
    add(own);
    queue_.collect([&](ShotResult result) {
      by_helpers_ += results_.completed().at(result.shot) ? 0 : 1;
      const std::size_t shot = result.shot;
      add({std::move(result)});
      const std::scoped_lock held(mutex_);
      held_[shot] = true;
    });
    if (progress_)
      progress_->update(
          std::min(shots_ * shot_steps_, (resumed_with_ + by_helpers_) * shot_steps_ + threads_.steps()),
          rate());
    if (results_.count() == before) return;
    changed_.notify_all();
    write_summary();
  }

  bool is_new_warning(const Json& text) {
    Json& all = summary_["warnings"];
    if (std::find(all.begin(), all.end(), text) != all.end()) return false;
    all.push_back(text);
    return true;
  }

  void write_summary() {
    summary_.update({{"shots_completed", results_.count()},
                     {"shots_by_helpers", by_helpers_},
                     {"steps", results_.steps()},
                     {"time", simulation_.time.schedule.time(results_.steps())},
                     {"node_stages_per_second", rate()}});
    const double stepping = threads_.stepping_seconds();
    summary_["seconds"].update({{"stepping", stepping}, {"output", clock_.seconds() - stepping}});
    if (results_.completed().front() && summary_["energy"]["final"].is_null()) {
      const auto [initial, final] = results_.energies();
      summary_["energy"] = {{"initial", initial}, {"final", final}};
    }
    replace_file(context_.directory / output_name::summary, json_text(summary_));
  }

  static constexpr std::size_t most_warnings = 50;

  const RunContext& context_;
  const Simulation& simulation_;
  std::size_t shots_;
  Stopwatch clock_;
  SurveyResults results_;
  ShotQueue queue_;
  Json summary_;
  std::optional<Progress> progress_;
  std::size_t resumed_with_ = results_.count(), by_helpers_ = 0, shot_steps_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> held_ =
      results_.completed();  // [shot]: whether it is completed, or one of its own threads has it
  std::vector<ShotResult> delivered_;
  ShotThreads threads_;
};

}  // namespace

bool deals_out_shots(const Setup& setup, const Device& device, const RankInfo& info) {
  const std::optional<std::size_t> own = device.own_memory();
  const double bytes = setup.memory.backend;
  return std::ssize(setup.model.shots) >= info.ranks &&
         (own ? bytes < 0.9 * static_cast<double>(*own)
              : info.local_ranks * (setup.memory.host + 2 * bytes) < host_memory());
}

int run_survey(const RunContext& context, const DirectoryClaim& claim, const Tuning& tuning, bool alone,
               const std::function<void()>& invited) {
  return SurveyOwner(context).execute(claim, tuning, alone, invited);
}

}  // namespace dgwave
