#include <csignal>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
#include "app/versions.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "io/result_writer.hpp"
#include "solver/fields.hpp"

namespace dgwave {
namespace {

std::atomic<bool> stop_requested = false;

/// The first signal stops the run in good order; a second ends it at once.
void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM, SIGUSR1}) sigaction(number, &action, nullptr);
  // These would end the program without a word; ignored, they make a write fail.
  for (const int number : {SIGXFSZ, SIGPIPE}) std::signal(number, SIG_IGN);
}

class Run final : public Observer {
 public:
  Run(const Case& the_case, const Setup& setup, const Device& device, const Prepared& prepared, bool quiet)
      : case_(the_case),
        setup_(setup),
        d_(setup.discretisation),
        quiet_(quiet),
        loop_(d_, *prepared.backend, *this) {
    summary_ = {{"format_version", format_version},
                {"status", "interrupted"},
                {"equation", d_.traits.name},
                {"dimension", d_.mesh.dim},
                {"order", d_.model.order},
                {"precision", name_of(d_.model.precision)},
                {"device", device.name()},
                {"ranks", 1},
                {"elements", d_.mesh.size()},
                {"nodes", d_.problem.op.nodes()},
                {"measure", total_measure(d_)},
                {"time_step", d_.schedule.step()},
                {"steps", 0},
                {"stages", Scheme::stages},
                {"time", 0.0},
                {"seconds",
                 {{"setup", 0.0}, {"tuning", prepared.tuning_seconds}, {"stepping", 0.0}, {"output", 0.0}}},
                {"node_stages_per_second", 0.0},
                {"energy", {{"initial", nullptr}, {"final", nullptr}}},
                {"plan", facts_json(prepared.plan)},
                {"versions", facts_json(versions(device))},
                {"warnings", Json::array()}};
    for (const Warning& warning : d_.warnings)
      summary_["warnings"].push_back(the_case.cite(warning.key, warning.message));
  }

  /// Until it ends, the summary says "interrupted", which is then true of a run that was killed.
  int execute(const DirectoryClaim& claim, double seconds_so_far) {
    summary_["seconds"]["setup"] = seconds_so_far - summary_["seconds"]["tuning"].get<double>();
    const Path directory = case_.output_directory();
    const Stopwatch watch;
    catch_signals();
    write_summary();
    claim.clear();

    std::string failure;
    const auto attempt = [&](const auto& work) {
      try {
        work();
      } catch (const std::exception& error) {
        if (failure.empty()) failure = error.what();
      }
    };
    attempt([&] {
      replace_file(directory / output_name::case_file, case_heading + to_yaml(case_.values()));
      writer_.emplace(d_, setup_.snapshots, directory);
      if (!quiet_) progress_.emplace(d_.schedule.steps);
      loop_.run();
    });
    progress_.reset();
    if (writer_) attempt([&] { writer_->finish(); });
    writer_.reset();
    const bool completed = failure.empty() && loop_.step() == d_.schedule.steps;
    if (completed && !d_.model.exact.empty()) attempt([&] { add_error(); });

    summary_["status"] = !failure.empty() ? "failed" : completed ? "completed" : "interrupted";
    if (!failure.empty()) summary_["failure"] = failure;
    summary_["steps"] = loop_.step();
    summary_["time"] = d_.schedule.time(loop_.step());
    summary_["seconds"]["stepping"] = loop_.stepping_seconds();
    summary_["seconds"]["output"] = watch.seconds() - loop_.stepping_seconds();
    summary_["node_stages_per_second"] = loop_.node_stages_per_second();
    attempt([&] { write_summary(); });
    if (!failure.empty()) fail("{}", failure);
    if (!completed) {
      print_error(fmt::format("stopped by a signal at step {} of {}. The results so far are in {}",
                              loop_.step(), d_.schedule.steps, directory.string()));
      return exit_stopped;
    }
    if (!quiet_) announce(directory);
    return exit_done;
  }

 private:
  void record(Recording recording) override {
    if (!recording.energies.empty()) {
      if (summary_["energy"]["initial"].is_null()) summary_["energy"]["initial"] = recording.energies.front();
      summary_["energy"]["final"] = recording.energies.back();
    }
    writer_.value().record(recording);
  }

  void snapshot(double time, const FieldFetcher& fetch) override { writer_.value().snapshot(time, fetch); }

  bool proceed(std::size_t step) override {
    if (progress_) progress_->update(step, loop_.node_stages_per_second());
    return !stop_requested;
  }

  void add_error() {
    const ErrorNorms norms = measure_error(d_, loop_.state());
    summary_["error"] = {{"l2", norms.difference},
                         {"relative_l2", norms.exact > 0 ? Json(norms.difference / norms.exact) : Json()}};
  }

  void write_summary() const {
    replace_file(case_.output_directory() / output_name::summary, json_text(summary_));
  }

  void announce(const Path& directory) const {
    print_line(fmt::format("Completed {} steps in {} at {:.3g} Gnode-stages/s.", loop_.step(),
                           format_duration(loop_.stepping_seconds()), loop_.node_stages_per_second() / 1e9));
    if (summary_.contains("error")) {
      print_line(fmt::format("L2 error {}, relative {}.", summary_["error"]["l2"].dump(),
                             summary_["error"]["relative_l2"].dump()));
    }
    print_line("Results are in " + directory.string());
    if (setup_.snapshots) {
      const bool vtu = setup_.snapshots->format == SnapshotFormat::vtu;
      print_line(fmt::format("Open {} in ParaView, colour by {}, and press Play.",
                             (directory / (vtu ? output_name::pvd : output_name::vtkhdf)).string(),
                             setup_.snapshots->arrays.front().name));
    }
  }

  const Case& case_;
  const Setup& setup_;
  const Discretisation& d_;
  bool quiet_;
  TimeLoop loop_;
  Json summary_;
  std::optional<ResultWriter> writer_;
  std::optional<Progress> progress_;
};

void require_disk_space(const Setup& setup, const Path& directory) {
  const double needed = output_bytes(setup.discretisation, setup.snapshots);
  const double available = free_space(directory);
  if (needed > available) {
    refuse("output",
           "the results need about {} of disk space, and {} has {} free. Write fewer snapshots or samples, "
           "or elsewhere.",
           format_bytes(needed), directory.string(), format_bytes(available));
  }
}

}  // namespace

int run_command(const CaseArguments& arguments, const DeviceArguments& device_arguments, bool overwrite,
                bool quiet) {
  const Stopwatch watch;
  const Tuning tuning = apply(device_arguments, quiet);
  return with_case(arguments, [&](const Case& the_case) {
    const Path directory = the_case.output_directory();
    require_writable(directory, overwrite, the_case.inputs());
    std::future<std::unique_ptr<Device>> opening;
    const Setup setup(the_case, [&] { opening = open_in_background(device_arguments, tuning); });
    const Discretisation& d = setup.discretisation;
    const std::unique_ptr<Device> device = opening.get();
    setup.require_memory(*device);
    require_disk_space(setup, directory);
    tuning.inform(fmt::format("{}D {}, order {}, {}: {} elements, {} nodes, {} steps of {:.4g} s\nDevice: {}",
                              d.mesh.dim, d.traits.title(), d.model.order, name_of(d.model.precision),
                              d.mesh.size(), d.problem.op.nodes(), d.schedule.steps, d.schedule.step(),
                              device->name()));

    const Prepared prepared = device->prepare(d.problem, tuning);
    const DirectoryClaim claim(directory);
    require_writable(directory, overwrite,
                     the_case.inputs());  // another run may have finished there meanwhile
    Run run(the_case, setup, *device, prepared, quiet);
    return run.execute(claim, watch.seconds());
  });
}

}  // namespace dgwave
