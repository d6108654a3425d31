#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/sweep/collection.hpp"
#include "app/sweep/local.hpp"
#include "app/sweep/members.hpp"
#include "app/sweep/slurm.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "io/directory.hpp"
#include "kernels/device.hpp"

namespace dgwave {
namespace sweep {
namespace {

constexpr std::size_t most_errors_shown = 10;

std::string tally(const std::vector<Outcome>& outcomes) {
  std::map<std::string, std::size_t> counts{{"completed", 0}};
  for (const Outcome& outcome : outcomes) ++counts[outcome.status];
  Words words;
  for (const auto& [status, count] : counts) words.push_back(fmt::format("{} {}", count, status));
  return fmt::format("{} member{}: {}", outcomes.size(), outcomes.size() == 1 ? "" : "s", join(words));
}

std::string values_text(const Manifest& manifest, std::size_t member) {
  Words words;
  for (std::size_t key = 0; key < manifest.keys.size(); ++key) {
    const std::string& value = manifest.members[member].values[key];
    if (!value.empty()) words.push_back(manifest.keys[key] + " = " + value);
  }
  return join(words);
}

int show_status(const SweepDirectory& directory, const Manifest& manifest) {
  const Queue queue = queue_of(directory);
  std::vector<Outcome> outcomes;
  for (std::size_t member = 0; member < manifest.members.size(); ++member) {
    Outcome outcome = directory.outcome(manifest, member);
    if (outcome.status == "interrupted" && is_claimed(directory.results(member_name(member))))
      outcome.status = "running";
    if (const auto job = queue.members.find(member);
        job != queue.members.end() && outcome.status != "completed") {
      outcome = {job->second == "running" ? "running" : "queued", "", {}};
    }
    if (outcome.status != "completed" && outcome.status != "pending" && outcome.status != "queued") {
      print_line(fmt::format("{}  {:<12} {}{}", member_name(member), outcome.status,
                             values_text(manifest, member),
                             outcome.error.empty() ? "" : ": " + outcome.error));
    }
    outcomes.push_back({outcome.status, "", {}});
  }
  print_line(tally(outcomes));
  return exit_done;
}

int finish(const SweepDirectory& directory, const Manifest& manifest, bool quiet) {
  const std::vector<Outcome> outcomes = collect(directory, manifest);
  std::size_t failed = 0;
  std::size_t completed = 0;
  std::vector<std::size_t> warned;
  for (std::size_t member = 0; member < outcomes.size(); ++member) {
    const Outcome& outcome = outcomes[member];
    if (outcome.status == "completed") ++completed;
    if (outcome.status == "completed" && !outcome.summary["warnings"].empty()) warned.push_back(member);
    if (outcome.status != "failed" || ++failed > most_errors_shown) continue;
    print_error(fmt::format("member {} ({}) failed: {}", member_name(member), values_text(manifest, member),
                            outcome.error));
  }
  if (!warned.empty()) {
    print_warning(fmt::format("{} of the members had warnings, which their summaries hold. The first: {}",
                              warned.size(),
                              outcomes[warned.front()].summary["warnings"][0].get<std::string>()));
  }
  if (!quiet) print_line(fmt::format("{}. The table is {}", tally(outcomes), directory.table().string()));
  if (completed == outcomes.size()) return exit_done;
  if (failed > 0 && !stop_requested()) return exit_failed;
  print_error("the sweep stopped before all members had ended. Running it again goes on.");
  return exit_stopped;
}

class Sweep {
 public:
  Sweep(const SweepArguments& arguments, const DeviceArguments& device, const SweepDirectory& directory)
      : arguments_(arguments),
        device_(device),
        directory_(directory),
        file_(arguments.file),
        members_(file_, directory) {
    try {
      if (arguments.slurm) submission_.emplace(directory, file_.slurm(), device, file_.size());
    } catch (const InputError& error) {
      throw InputError("", file_.cite(error.key(), error.what()));
    }
  }

  [[nodiscard]] int rehearse() const {
    const std::vector<std::size_t> wanted = not_queued(queue_of(directory_));
    std::ignore = members_.check_against_meshes(wanted, {});
    if (submission_) print_line(submission_->preview(wanted));
    for (std::size_t i = 0; i < wanted.size() && !submission_; ++i)
      print_line(member_name(wanted[i]) + "  " + values_text(manifest(), wanted[i]));
    print_line(
        fmt::format("{}{} of {} members would run.", submission_ ? "# " : "", wanted.size(), file_.size()));
    return exit_done;
  }

  [[nodiscard]] int run() const {
    // Bad input must leave no directory behind, so a new sweep's meshes wait elsewhere until all is checked.
    const bool begun = std::filesystem::exists(directory_.manifest_file());
    std::optional<DirectoryClaim> claim;
    if (begun) claim.emplace(directory_.path);
    const Queue queue = queue_of(directory_);
    if (!queue.members.empty() && (!submission_ || directory_.read_manifest() != manifest())) {
      refuse("",
             "{} members of the sweep in {} are still in Slurm's queue{}. Wait for them, or `scancel {}`.",
             queue.members.size(), directory_.path.string(), submission_ ? ", and it has changed since" : "",
             join(queue.arrays, " "));
    }
    const TemporaryDirectory scratch;
    const double memory =
        members_.check_against_meshes(not_queued(queue), begun ? directory_.meshes() : scratch.path());
    if (!submission_) chosen_gpu(device_.device);
    if (!begun) {
      claim.emplace(directory_.path);
      std::filesystem::copy(
          scratch.path(), directory_.meshes(),
          std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
    }
    if (queue.members.empty())
      directory_.adopt(manifest(), [&](std::size_t member) { return members_.case_text(member); });

    if (const std::vector<Path> kept =
            arguments_.overwrite ? std::vector<Path>() : directory_.keep_former_results(manifest());
        !kept.empty()) {
      say(
          fmt::format("The finished results of {} members that have changed are kept, as {}{}. --overwrite "
                      "would replace them.",
                      kept.size(), kept.front().string(), kept.size() > 1 ? " and so on" : ""));
    }
    const std::vector<std::size_t> wanted = not_queued(queue);
    say(fmt::format(
        "{} of {} members to run{}.", wanted.size(), file_.size(),
        queue.members.empty() ? "" : fmt::format("; {} are queued already", queue.members.size())));
    if (submission_ && !wanted.empty()) {
      const std::vector<std::string> arrays = submission_->submit(wanted, queue);
      say(fmt::format("Submitted as job {}. --status shows the progress; the table will be {}", join(arrays),
                      directory_.table().string()));
      return exit_done;
    }
    if (!queue.members.empty()) return exit_done;
    run_locally(directory_, wanted, arguments_, device_, memory, members_.runs_of(wanted));
    return finish(directory_, manifest(), arguments_.quiet);
  }

  [[nodiscard]] const Manifest& manifest() const { return members_.manifest(); }

 private:
  [[nodiscard]] std::vector<std::size_t> not_queued(const Queue& queue) const {
    std::vector<std::size_t> members = directory_.unfinished(manifest());
    std::erase_if(members, [&](std::size_t member) { return queue.members.contains(member); });
    return members;
  }

  void say(const std::string& text) const {
    if (!arguments_.quiet) print_line(text);
  }

  const SweepArguments& arguments_;
  const DeviceArguments& device_;
  const SweepDirectory& directory_;
  SweepFile file_;
  Members members_;
  std::optional<Submission> submission_;
};

}  // namespace
}  // namespace sweep

int sweep_command(const SweepArguments& sweep, const DeviceArguments& device) {
  using namespace sweep;
  check_device_choice(device.device);
  const bool looking = sweep.status || sweep.collect;
  const bool named = looking && std::filesystem::is_directory(sweep.file);
  const Path path = named                  ? sweep.file
                    : sweep.output.empty() ? Path(sweep.file).replace_extension(".out")
                                           : sweep.output;
  const SweepDirectory directory{std::filesystem::weakly_canonical(tidy_path(path))};
  if (sweep.collect) return finish(directory, directory.read_manifest(), sweep.quiet);
  if (sweep.status && (named || std::filesystem::exists(directory.manifest_file())))
    return show_status(directory, directory.read_manifest());
  directory.require_usable();
  const Sweep whole(sweep, device, directory);
  if (sweep.status) return show_status(directory, whole.manifest());
  return sweep.dry_run ? whole.rehearse() : whole.run();
}

}  // namespace dgwave
