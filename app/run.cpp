#include "app/run.hpp"

#include "app/commands/commands.hpp"
#include "app/commands/model_table.hpp"
#include "app/port_runs.hpp"
#include "app/versions.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "io/grid_results.hpp"
#include "io/ground_motion_files.hpp"
#include "io/monitor_files.hpp"
#include "io/room_files.hpp"
#include "io/trace_files.hpp"
#include "solver/observe/monitoring.hpp"
#include "solver/sources/fields.hpp"

namespace dgwave {

namespace {

/// Without `checkpoint.every`: in seconds, and the most of the run's time that checkpoints may take.
constexpr double least_checkpoint_interval = 60, checkpoint_share = 0.01;
/// Of a slow disk, until the first has been timed.
constexpr double bytes_a_second = 3e8;

}  // namespace

bool is_out_of_time(const Case& the_case, const Stopwatch& clock) {
  return stop_requested() ||
         clock.seconds() >= the_case.values().value("/checkpoint/walltime"_json_pointer, HUGE_VAL);
}

Json first_summary(const RunContext& context, std::size_t step) {
  const Simulation& simulation = context.setup.simulation;
  const Space& space = simulation.space;
  const Schedule& schedule = simulation.time.schedule;
  Json summary = {{"format_version", format_version},
                  {"status", "interrupted"},
                  {"case_digest", context.fingerprint.digest()},
                  {"equation", space.traits.name},
                  {"dimension", space.mesh.dim},
                  {"order", space.highest_order()},
                  {"precision", name_of(space.model.precision)},
                  {"device", context.device.name()},
                  {"ranks", context.ranks},
                  {"mesh_in_parts", !space.mesh.distribution.is_whole()},
                  {"elements", space.mesh.whole_size()},
                  {"nodes", simulation.totals.nodes},
                  {"blocks", blocks_json(simulation)},
                  {"measure", simulation.totals.measure},
                  {"time_step", schedule.step()},
                  {"steps", step},
                  {"resumed_at_step", context.checkpoint != nullptr ? Json(step) : Json()},
                  {"stages", stage_count(schedule.polynomial())},
                  {"polynomial", name_of(schedule.polynomial())},
                  {"levels", levels_json(simulation)},
                  {"time", schedule.time(step)},
                  {"seconds",
                   {{"setup", 0.0},
                    {"tuning", context.is_first ? context.prepared.tuning_seconds : 0},
                    {"stepping", 0.0},
                    {"output", 0.0}}},
                  {"node_stages_per_second", 0.0},
                  {"energy", {{"initial", nullptr}, {"final", nullptr}}},
                  {"walls", Json::array()},
                  {"plan", facts_json(context.prepared.plan)},
                  {"versions", facts_json(versions(context.device))},
                  {"warnings", Json::array()}};
  if (context.setup.snapshots && !context.setup.snapshots->surfaces.empty())
    summary["snapshot_surfaces"] = context.setup.snapshots->surfaces;
  for (const Field& field : space.traits.fields) summary["fields"][field.name] = field.unit;
  if (space.mesh.groups.model) summary["model"] = model_json(space.mesh);
  if (simulation.sources.driven_port != no_index) summary["driven_port"] = simulation.sources.driven_port + 1;
  if (context.directory != context.the_case.output_directory()) summary["is_port_folder"] = true;
  if (!space.model.ports.empty()) summary["ports"] = ports_json(simulation);
  for (const Wall& wall : space.model.walls)
    summary["walls"].push_back({{"group", wall.group}, {"type", wall.type}});
  for (const FitComparison& fit : simulation.assembly.comparisons)
    summary["media"].push_back({{"key", fit.key}, {"poles", fit.poles}});
  for (const Warning& warning : simulation.warnings)
    summary["warnings"].push_back(context.the_case.cite(warning.key, warning.message));
  return summary;
}

Run::Run(const RunContext& context)
    : context_(context),
      simulation_(context.setup.simulation),
      space_(simulation_.space),
      schedule_(simulation_.time.schedule),
      directory_(context.directory),
      checkpointing_(context.the_case.values().value("checkpoint", Json::object())),
      kept_(context.checkpoint != nullptr
                ? read_kept_results(space_, context.setup.snapshots, directory_, context.checkpoint->loop,
                                    context.checkpoint->written)
                : KeptResults{}),
      loop_(simulation_, *context.prepared.backend, *this,
            context.checkpoint != nullptr ? context.checkpoint->loop : LoopState{}) {
  summary_ = first_summary(context, loop_.step());
  checkpoint_interval_ =
      std::max(least_checkpoint_interval,
               context.setup.memory.backend / 2 / context.ranks / bytes_a_second / checkpoint_share);
  if (context.checkpoint != nullptr) early_traces_ = context.checkpoint->early_traces;
  if (space_.model.room) {
    responses_.emplace(space_, simulation_.sources, schedule_).record(early_traces_);
    responses_->record(kept_.recording.traces);
  }
  if (space_.model.resonances)
    resonances_.emplace(space_, simulation_.sources, schedule_).record(kept_.recording.traces);
  if (space_.model.decay && !space_.model.room && space_.model.tone == 0)
    energy_decay_.emplace(space_, simulation_.assembly.ports, simulation_.sources, schedule_)
        .record(kept_.recording.energy_times, kept_.recording.energies, kept_.recording.ports);
  if (!kept_.recording.energies.empty())
    summary_["energy"] = {{"initial", kept_.recording.energies.front()},
                          {"final", kept_.recording.energies.back()}};
}

/// Until it ends, the summary says "interrupted", which is then true of a run that was killed.
int Run::execute(const DirectoryClaim& claim, const std::function<void()>& stepped) {
  if (context_.is_first)
    summary_["seconds"]["setup"] = context_.clock.seconds() - context_.prepared.tuning_seconds;
  const double stepped_before = loop_.stepping_seconds();
  const Stopwatch watch;
  since_checkpoint_ = {};
  catch_stop_signals();
  write_summary();
  if (context_.checkpoint == nullptr) claim.clear(output_plan(context_.the_case, &space_));

  std::string failure;
  const auto attempt = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (failure.empty()) failure = error.what();
    }
  };
  attempt([&] {
    replace_file(directory_ / output_name::case_file, context_.setup.resolved.resolved_text());
    writer_.emplace(simulation_, context_.parts, context_.setup.snapshots, directory_,
                    std::exchange(kept_, {}));
    if (!context_.quiet) progress_.emplace(loop_.step(), schedule_.steps);
    loop_.run();
  });
  progress_.reset();
  const bool completed = failure.empty() && loop_.completed();
  const bool resumable = failure.empty() && (!completed || !checkpointing_.empty());
  if (resumable) attempt([&] { save_checkpoint(false); });

  if (completed && !space_.model.exact.empty()) attempt([&] { add_error(); });
  if (completed && (!simulation_.problem().monitors.empty() || !space_.model.port_frequencies.empty()))
    attempt([&] { add_monitors(); });
  if (completed && space_.model.grid) {
    attempt([&] {
      writer_.value().flush();
      write_grid(simulation_, *context_.prepared.backend, context_.parts, schedule_.time(loop_.step()),
                 loop_.state().snapshots, directory_);
    });
  }
  if (!space_.model.ground_motion) stepped();
  if (writer_) attempt([&] { writer_->flush(); });
  writer_.reset();
  if (completed && failure.empty() && space_.model.ground_motion)
    attempt([&] { write_ground_motion(simulation_, *context_.prepared.backend, directory_); });
  if (completed && failure.empty()) attempt([&] { add_trace_files(); });
  if (completed && failure.empty() && responses_)
    attempt([&] { warn(write_room(space_, *responses_, directory_)); });
  if (completed && failure.empty() && resonances_) attempt([&] { add_resonances(); });
  if (completed && energy_decay_) warn(energy_decay_->advise(schedule_.time(loop_.step())));
  if (completed) warn(loop_.advise());

  summary_["status"] = !failure.empty()               ? "failed"
                       : completed && !awaits_ports() ? "completed"
                                                      : "interrupted";
  if (failure.empty() && completed && awaits_ports()) summary_["port_runs"] = Json::array();
  if (!failure.empty()) summary_["failure"] = failure;
  summary_["steps"] = loop_.step();
  summary_["time"] = schedule_.time(loop_.step());
  summary_["seconds"]["stepping"] = loop_.stepping_seconds();
  summary_["seconds"]["output"] = watch.seconds() - (loop_.stepping_seconds() - stepped_before);
  summary_["node_stages_per_second"] = loop_.node_stages_per_second();
  attempt([&] { write_summary(); });
  if (!failure.empty()) fail("{}", failure);
  if (!completed) {
    print_error(fmt::format("stopped by {} at step {} of {}. The results so far are in {}; --resume goes on.",
                            stop_requested() ? "a signal" : "checkpoint.walltime", loop_.step(),
                            schedule_.steps, directory_.string()));
    return exit_stopped;
  }
  if (!resumable) std::filesystem::remove(directory_ / output_name::checkpoint);
  if (!resumable && space_.model.grid) remove_grid_snapshots(directory_);
  if (!context_.quiet) announce();
  return exit_done;
}

void Run::add_initial_fields(const Space& space, double flow, bool at_rest, Backend& backend) {
  // A serial run's part may be busy with a snapshot.
  if (!context_.parts.are_several()) return RunListener::add_initial_fields(space, flow, at_rest, backend);
  context_.parts.perform(AddInitialFields{flow, at_rest});
}

void Run::record(Recording recording) {
  if (!recording.energies.empty()) {
    if (summary_["energy"]["initial"].is_null()) summary_["energy"]["initial"] = recording.energies.front();
    summary_["energy"]["final"] = recording.energies.back();
  }
  if (responses_) {
    early_traces_.extend(recording.early_traces);
    responses_->record(recording.early_traces);
    responses_->record(recording.traces);
  }
  if (resonances_) resonances_->record(recording.traces);
  if (energy_decay_) energy_decay_->record(recording.energy_times, recording.energies, recording.ports);
  writer_.value().record(recording);
}

bool Run::has_heard_enough(std::size_t times_asked) {
  return energy_decay_ ? energy_decay_->is_reached(schedule_.time(loop_.step()), times_asked)
                       : responses_.value().have_decayed(space_.model.decay.value());
}

void Run::snapshot(double time, int state) { writer_.value().snapshot(time, state); }

bool Run::proceed(std::size_t step) {
  if (progress_) progress_->update(step, loop_.node_stages_per_second());
  if (is_out_of_time(context_.the_case, context_.clock)) return false;
  if (step == schedule_.steps ||
      since_checkpoint_.seconds() < checkpointing_.value("every", checkpoint_interval_))
    return true;
  if (checkpointing_.contains("every")) {
    save_checkpoint(true);
  } else {
    save_unasked_checkpoint();
  }
  return true;
}

/// Nobody asked for it, so it may neither slow the run nor end it.
void Run::save_unasked_checkpoint() {
  writer_.value().flush();
  const Stopwatch watch;
  try {
    save_checkpoint(true);
    checkpoint_interval_ = std::max(least_checkpoint_interval, watch.seconds() / checkpoint_share);
  } catch (const std::runtime_error& error) {
    warn({{"checkpoint", fmt::format("the run goes on without checkpoints: {}.", error.what())}});
    checkpoint_interval_ = HUGE_VAL;
  }
}

void Run::save_checkpoint(bool running_on) {
  const WrittenResults& written = writer_.value().flush();
  // A periodic checkpoint is for a crash of the machine, which must not take the results that it counts on.
  if (running_on) sync_file_system(directory_);
  write_checkpoint(directory_,
                   {context_.fingerprint.with_mesh_of(context_.setup.resolved).text(),
                    description_of(context_.prepared.plan), continuation_of(simulation_, loop_.step()),
                    loop_.state(), written, early_traces_, context_.setup.mesh_keys.dump()},
                   simulation_, &context_.parts);
  since_checkpoint_ = {};
}

void Run::add_trace_files() const {
  write_trace_files(space_, hdf5::Object::open_file(directory_ / output_name::results), 0,
                    simulation_.observers.top_over_source, directory_);
}

void Run::add_error() {
  writer_.value().flush();
  const Sources& sources = simulation_.sources;
  const double time = schedule_.time(loop_.step());
  ErrorNorms norms{};
  if (sources.incidence.waves().empty()) {
    for (const PartAnswer& answer : context_.parts.perform(MeasureError{sources.flow, time}))
      norms = {std::hypot(norms.difference, answer.error.difference),
               std::hypot(norms.exact, answer.error.exact)};
  } else {
    norms = measure_error(space_, &sources.incidence, sources.flow, *context_.prepared.backend,
                          TimeLoop::solution, time);
  }
  summary_["error"] = {{"l2", norms.difference},
                       {"relative_l2", norms.exact > 0 ? Json(norms.difference / norms.exact) : Json()}};
}

void Run::add_monitors() {
  const WrittenResults& written = writer_.value().flush();
  const double end = schedule_.time(loop_.step());
  write_monitors(simulation_, *context_.prepared.backend, context_.parts, end, written, directory_);
  warn(advise_on_spectra(space_, simulation_.sources, schedule_, end, written.energies));
}

void Run::add_resonances() {
  std::vector<Warning> warnings;
  write_resonances(space_.model, resonances_.value().find(warnings), directory_);
  warn(warnings);
}

void Run::warn(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    const std::string text = context_.the_case.cite(warning.key, warning.message);
    print_warning(text);
    summary_["warnings"].push_back(text);
  }
}

void Run::write_summary() const { replace_file(directory_ / output_name::summary, json_text(summary_)); }

bool Run::awaits_ports() const {
  return !space_.model.port_frequencies.empty() && directory_ == context_.the_case.output_directory();
}

void Run::announce() const {
  print_line(fmt::format("Completed {} steps in {} at {:.3g} Gnode-stages/s.", loop_.step(),
                         format_duration(loop_.stepping_seconds()), loop_.node_stages_per_second() / 1e9));
  if (summary_.contains("error")) {
    print_line(fmt::format("L2 error {}, relative {}.", summary_["error"]["l2"].dump(),
                           summary_["error"]["relative_l2"].dump()));
  }
  if (!space_.model.port_frequencies.empty()) return;
  print_line("Results are in " + directory_.string());
  if (responses_)
    print_line("The impulse responses and their figures are in " + (directory_ / output_name::room).string());
  if (context_.setup.snapshots) {
    print_line(fmt::format("To see the fields, open {} with ParaView's File > Load State.",
                           (directory_ / output_name::paraview_script).string()));
  }
}

}  // namespace dgwave
