#include "app/run.hpp"

#include "app/commands/commands.hpp"
#include "app/parts.hpp"
#include "app/port_runs.hpp"
#include "app/survey/survey.hpp"
#include "core/process.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "io/stored_run.hpp"

namespace dgwave {
namespace {

void require_disk_space(const Setup& setup, const Path& directory) {
  const double needed = setup.output_bytes;
  const double available = free_space(directory);
  if (needed > available) {
    refuse("output",
           "the results need about {} of disk space, and {} has {} free. Write fewer snapshots or samples, "
           "or elsewhere.",
           format_bytes(needed), directory.string(), format_bytes(available));
  }
}

/// The checkpoint to go on from. With --overwrite, one that is damaged or of another case is passed over.
std::optional<Checkpoint> checkpoint_to_resume(const Case& the_case, const Fingerprint& fingerprint,
                                               const RunArguments& run, const Path& directory,
                                               CheckpointScope scope = CheckpointScope::all) {
  if (!run.resume || !std::filesystem::exists(directory / output_name::checkpoint)) return std::nullopt;
  try {
    Checkpoint checkpoint = read_checkpoint(directory, scope);
    fingerprint.with_mesh_of(the_case.with_mesh_keys(Json::parse(checkpoint.mesh_keys)))
        .require_continuation_of(checkpoint.fingerprint, the_case.values().contains("shots") ? "checkpoint."
                                                         : run.overwrite                     ? "time.end"
                                                                                             : "time.");
    const double reached = checkpoint.continuation.time.schedule.time(checkpoint.loop.step);
    if (the_case.values()["time"]["end"] < reached) {
      refuse("time.end",
             "the checkpoint is already at t = {} s. Give a later end, or start afresh with --overwrite.",
             reached);
    }
    return checkpoint;
  } catch (const InputError&) {
    if (!run.overwrite) throw;
    return std::nullopt;
  }
}

void require_no_finished_results(const Path& directory) {
  if (stored_status(directory).is_completed)
    refuse("output.directory",
           "{} holds the finished results of another case, and no checkpoint to go on from: only a case "
           "with a `checkpoint` key keeps one. Pass --overwrite to start afresh.",
           directory.string());
}

void print_summary(const Path& directory) {
  Json summary = Json::parse(read_file(directory / output_name::summary));
  summary["directory"] = directory.string();
  print_line(summary.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

int run_command(const CaseArguments& arguments, const DeviceArguments& device_arguments,
                const RunArguments& run, World* world) {
  const Stopwatch clock;
  if (world == nullptr) exit_on_stop_signals(exit_stopped);
  Tuning tuning = apply(device_arguments, run.quiet);
  return with_case(arguments, [&](const Case& the_case) -> int {
    if (const RankInfo rank = world != nullptr ? world->info() : RankInfo{}; run.helps || rank.rank > 0) {
      if (world != nullptr) ranks::share_cores(rank, device_arguments.threads);
      help_survey(the_case, device_arguments, run, rank);
      return exit_done;
    }
    const Path directory = the_case.output_directory();
    const Fingerprint fingerprint(the_case);
    if (run.resume && stored_status(directory).holds_finished(fingerprint.digest())) {
      tuning.inform(fmt::format("Nothing to do: {} holds this case's finished results.", directory.string()));
      if (run.json) print_summary(directory);
      return exit_done;
    }
    std::optional<DirectoryClaim> claim;
    if (run.resume && std::filesystem::exists(directory / output_name::summary)) claim.emplace(directory);
    const RemainingRuns remaining = remaining_runs(the_case, fingerprint.digest(), run);
    const std::vector<PortRun>& runs = remaining.runs;
    const int ranks = world != nullptr ? world->info().ranks : 1;
    std::optional<Checkpoint> checkpoint;
    const auto require_all_writable = [&](const OutputPlan& outputs) {
      for (const PortRun& each : runs)
        require_writable(each.directory, run.overwrite || checkpoint || remaining.has_begun,
                         the_case.inputs(), outputs);
    };
    const auto resume_or_start = [&](CheckpointScope scope) {
      checkpoint = checkpoint_to_resume(the_case, fingerprint, run, runs[0].directory, scope);
      if (run.resume && !run.overwrite && !checkpoint) require_no_finished_results(directory);
      require_all_writable(output_plan(the_case, nullptr));
    };
    std::future<std::unique_ptr<Device>> opening;
    const auto open_device_once = [&] {
      if (!opening.valid()) opening = open_in_background(device_arguments, tuning);
    };

    std::optional<JointPlan> joint;
    if (ranks > 1) try {
        checkpoint =
            checkpoint_to_resume(the_case, fingerprint, run, runs[0].directory, CheckpointScope::heading);
        if (std::optional<JointRequest> request =
                joint_request(the_case, ranks, checkpoint ? &*checkpoint : nullptr)) {
          resume_or_start(CheckpointScope::state);
          open_device_once();
          if (checkpoint) request->checkpoint_directory = std::filesystem::absolute(runs[0].directory);
          joint = plan_with_workers(*world, the_case, *request, checkpoint ? &*checkpoint : nullptr,
                                    device_arguments.threads);
          joint->setup->warn(the_case);
        }
      } catch (const NeedsWholeMesh& reason) {
        tuning.inform(fmt::format("Rank 0 generates and plans the whole mesh, since {}.", reason.what()));
      }
    if (!joint) resume_or_start(CheckpointScope::all);
    const Shortcuts shortcuts{
        checkpoint ? &*checkpoint : nullptr, run.meshes, {}, runs[0].directory, false, ranks > 1, ranks};
    const std::unique_ptr<Setup> held =
        joint ? std::move(joint->setup) : std::make_unique<Setup>(the_case, open_device_once, shortcuts);
    Setup& setup = *held;
    const Space& space = setup.simulation.space;
    const TimePlan& time = setup.simulation.time;
    const Gain gain = setup.simulation.totals.gain;
    const std::unique_ptr<Device> device = opening.get();
    require_disk_space(setup, directory);
    if (world != nullptr) ranks::share_cores(world->info(), device_arguments.threads);
    tuning.inform(fmt::format(
        "{}D {}, {}, {}: {} elements, {} nodes, {} steps of {:.4g} s{}\nDevice: {}{}", space.mesh.dim,
        space.traits.title(), orders_text(space), name_of(space.model.precision), space.mesh.whole_size(),
        setup.simulation.totals.nodes, time.schedule.steps, time.schedule.step(),
        time.levels.is_local() ? fmt::format(" in {} levels", time.levels.count()) : "", device->name(),
        ranks > 1 ? fmt::format(", the first of {} ranks", ranks) : ""));
    if (const auto advice = advice_for_gpus(gain); advice && device->own_memory()) tuning.inform(*advice);

    std::optional<FileLock> turn;
    if (!run.turn.empty()) turn.emplace(run.turn, FileLock::Wait::yes);
    // Tuning must repay itself, unless the user has said how long it may take.
    if (environment_variable("DGWAVE_TUNING_SECONDS").empty())
      tuning.budget = 0.1 * static_cast<double>(run.members) * setup.stepping_seconds().gpu / ranks;
    tuning.is_budget_shared = run.members > 1;
    tuning.kept_plan = checkpoint && run.plan.empty() ? checkpoint->plan : run.plan;
    const bool alone = world == nullptr || deals_out_shots(setup, *device, world->info());
    const std::unique_ptr<PreparedParts> all = prepare_parts(
        setup, *device, tuning, device_arguments, alone ? nullptr : world, joint ? &*joint : nullptr);
    Prepared<Backend>& prepared = all->prepared;
    if (!run.plan.empty() && description_of(prepared.plan) != run.plan)
      refuse("",
             "--plan: {} has no such plan for this case. Give the `plan.description` of a summary of this "
             "case on such a GPU.",
             device->name());
    if (!claim) claim.emplace(directory);
    require_all_writable(output_plan(the_case, &space));  // another run may have finished there meanwhile
    if (!checkpoint && !remaining.has_begun) claim->clear_port_folders();
    if (!space.model.shots.empty()) {
      const int status = run_survey({the_case, fingerprint, setup, *device, prepared, *all->parts,
                                     checkpoint ? &*checkpoint : nullptr, clock, ranks, run.quiet, directory},
                                    *claim, tuning, alone, [&] {
                                      if (world != nullptr && alone) ranks::let_work_alone(*world);
                                    });
      if (run.json) print_summary(directory);
      return status;
    }
    int status = exit_done;
    for (auto each = runs.begin(); each != runs.end() && status == exit_done; ++each) {
      if (each != runs.begin()) {
        checkpoint = checkpoint_to_resume(the_case, fingerprint, run, each->directory);
        plan_next_run(setup.simulation, checkpoint ? &checkpoint->continuation : nullptr);
        clear_state(*prepared.backend);
      }
      setup.simulation.sources.drive(each->port);
      if (each->port != no_index)
        tuning.inform(fmt::format("Driving port {} of {}.", each->port + 1, space.model.ports.size()));
      if (checkpoint) {
        tuning.inform(fmt::format("Resuming at step {}.", checkpoint->loop.step));
        upload_checkpoint(each->directory, setup.simulation, *all->parts);
      }
      std::optional<DirectoryClaim> own;
      if (each->directory != directory) own.emplace(each->directory);
      try {
        status = Run({the_case, fingerprint, setup, *device, prepared, *all->parts,
                      checkpoint ? &*checkpoint : nullptr, clock, ranks, run.quiet, each->directory,
                      each == runs.begin()})
                     .execute(own ? *own : *claim, [&] {
                       if (each + 1 != runs.end() || !alone) return;
                       prepared.backend.reset();
                       turn.reset();
                     });
      } catch (const std::runtime_error& error) {
        note_failure(the_case, *each, error.what());
        throw;
      }
    }
    if (status == exit_done && !space.model.port_frequencies.empty())
      finish_port_runs(the_case, setup.simulation, run.quiet);
    if (run.json) print_summary(directory);
    return status;
  });
}

}  // namespace dgwave
