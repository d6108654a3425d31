#include "app/sweep/local.hpp"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <set>
#include <thread>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
#include "app/survey/shot_queue.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "kernels/cpu/cpu.hpp"

namespace dgwave::sweep {
namespace {

/// Room for one member at a time.
struct Slot {
  Words options;
  int process = 0;
  std::size_t member = 0;
  int job = 0;
  bool helps = false;  // with that member's shots
};

/// Each job on a GPU gets two slots that take turns, so that one member sets up while the other steps.
/// A card in exclusive-process mode gets one.
std::vector<Slot> make_slots(const SweepDirectory& directory, std::size_t members, std::size_t runs, int jobs,
                             DeviceArguments device, double memory, const Path& turns) {
  const std::string choice = lower_case(device.device);
  const bool on_gpu = chosen_gpu(choice).has_value();
  const std::vector<cuda::DeviceDescription> cards = on_gpu ? find_gpus().gpus : GpuInventory().gpus;
  const int gpus = choice.starts_with("cuda:") ? 1 : static_cast<int>(cards.size());
  const bool is_exclusive = std::ranges::any_of(cards, &cuda::DeviceDescription::is_exclusive);
  if (is_exclusive) jobs = std::min(jobs, gpus);
  if (jobs == 0) {
    const int teams = cpu::threads() / std::max(1, device.threads);
    const double fitting = std::min<double>(teams, host_memory() / memory);
    jobs = on_gpu ? gpus : std::max(1, static_cast<int>(fitting));
  }
  jobs = static_cast<int>(std::min<std::size_t>(jobs, runs));
  const int count = on_gpu && !is_exclusive ? 2 * jobs : jobs;
  if (device.threads == 0) device.threads = std::max(1, cpu::threads() / count);
  std::vector<Slot> slots;
  for (int slot = 0; slot < count; ++slot) {
    if (gpus > 1) device.device = fmt::format("cuda:{}", slot % jobs % gpus);
    Words& options =
        slots.emplace_back(Slot{.options = directory.run_options(device, members), .job = slot % jobs})
            .options;
    if (on_gpu) options.insert(options.end(), {"--turn", turns / std::to_string(slot % jobs)});
  }
  return slots;
}

void start_member(const SweepDirectory& directory, std::size_t member, bool helps, Slot& slot) {
  const std::string name = member_name(member);
  Words words{this_program(), "run", directory.case_file(name), "--output", directory.results(name)};
  words.insert(words.end(), slot.options.begin(), slot.options.end());
  if (helps) words.emplace_back("--take-shots");
  slot.member = member;
  slot.helps = helps;
  slot.process = start_program(words, helps ? Path("/dev/null") : directory.log(name));
}

/// Gives each job that has nothing left to do a share of a running survey, each survey once.
void start_helpers(const SweepDirectory& directory, std::vector<Slot>& slots,
                   std::set<std::pair<int, std::size_t>>& helped) {
  for (Slot& slot : slots) {
    for (const Slot& owner : slots) {
      const bool is_busy = std::ranges::any_of(
          slots, [&](const Slot& each) { return each.job == slot.job && each.process != 0; });
      if (is_busy) break;
      if (owner.process != 0 && !owner.helps && survey_notice(directory.results(member_name(owner.member))) &&
          helped.emplace(slot.job, owner.member).second)
        start_member(directory, owner.member, true, slot);
    }
  }
}

}  // namespace

void run_locally(const SweepDirectory& directory, const std::vector<std::size_t>& members,
                 const SweepArguments& sweep, DeviceArguments device, double memory, std::size_t runs) {
  if (members.empty()) return;
  const TemporaryDirectory turns;
  std::vector<Slot> slots =
      make_slots(directory, members.size(), runs, sweep.jobs, std::move(device), memory, turns.path());
  for (const std::size_t member : members) directory.make_ready(member);
  catch_stop_signals();
  std::size_t started = 0;
  std::size_t ended = 0;
  std::set<std::pair<int, std::size_t>> helped;
  for (bool stopping = false; ended < (stopping ? started : members.size());
       std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const bool must_tell = !stopping && stop_requested();
    stopping = stopping || must_tell;
    for (Slot& slot : slots) {
      if (int status = 0; slot.process != 0 && waitpid(slot.process, &status, WNOHANG) == slot.process) {
        slot.process = 0;
        if (slot.helps) continue;
        ++ended;
        const std::string name = member_name(slot.member);
        if (WIFSIGNALED(status) && !stopping)
          append_to_file(directory.log(name), fmt::format("\nerror: it was ended by a signal ({})\n",
                                                          strsignal(WTERMSIG(status))));
        const bool stopped = WIFEXITED(status) ? WEXITSTATUS(status) == exit_stopped : stopping;
        if (!sweep.quiet)
          print_line(fmt::format("{}/{}  member {} {}", ended, members.size(), name,
                                 status == 0 ? "completed"
                                 : stopped   ? "stopped"
                                             : "failed"));
      }
      if (slot.process != 0 && must_tell) kill(slot.process, SIGTERM);
      if (slot.process != 0 || stopping || started == members.size()) continue;
      start_member(directory, members[started++], false, slot);
    }
    if (!stopping && started == members.size() && runs > members.size())
      start_helpers(directory, slots, helped);
  }
  for (const Slot& slot : slots) {
    if (slot.process != 0 && kill(slot.process, SIGTERM) == 0) waitpid(slot.process, nullptr, 0);
  }
}

}  // namespace dgwave::sweep
