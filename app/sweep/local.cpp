#include "app/sweep/local.hpp"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/setup.hpp"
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
};

/// Each job on a GPU gets two slots that take turns, so that one member sets up while the other steps.
std::vector<Slot> make_slots(const SweepDirectory& directory, std::size_t members, int jobs,
                             DeviceArguments device, double memory, const Path& turns) {
  const std::string choice = lower_case(device.device);
  const bool on_gpu = open_device(choice, [](const std::string& /*news*/) {})->name().starts_with("cuda");
  const int gpus = !on_gpu ? 0 : choice.starts_with("cuda:") ? 1 : static_cast<int>(find_gpus().gpus.size());
  if (jobs == 0) {
    const int teams = cpu::threads() / std::max(1, device.threads);
    const double fitting = std::min<double>(teams, host_memory() / memory);
    jobs = on_gpu ? gpus : std::max(1, static_cast<int>(fitting));
  }
  jobs = static_cast<int>(std::min<std::size_t>(jobs, members));
  const int count = on_gpu ? 2 * jobs : jobs;
  if (device.threads == 0) device.threads = std::max(1, cpu::threads() / count);
  std::vector<Slot> slots;
  for (int slot = 0; slot < count; ++slot) {
    if (gpus > 1) device.device = fmt::format("cuda:{}", slot % jobs % gpus);
    Words& options = slots.emplace_back(Slot{directory.run_options(device)}).options;
    if (on_gpu) options.insert(options.end(), {"--turn", turns / std::to_string(slot % jobs)});
  }
  return slots;
}

}  // namespace

void run_locally(const SweepDirectory& directory, const std::vector<std::size_t>& members,
                 const SweepArguments& sweep, DeviceArguments device, double memory) {
  if (members.empty()) return;
  const TemporaryDirectory turns;
  std::vector<Slot> slots =
      make_slots(directory, members.size(), sweep.jobs, std::move(device), memory, turns.path());
  for (const std::size_t member : members) directory.make_ready(member);
  catch_stop_signals();
  std::size_t started = 0;
  std::size_t ended = 0;
  for (bool stopping = false; ended < (stopping ? started : members.size());
       std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const bool must_tell = !stopping && stop_requested();
    stopping = stopping || must_tell;
    for (Slot& slot : slots) {
      if (int status = 0; slot.process != 0 && waitpid(slot.process, &status, WNOHANG) == slot.process) {
        slot.process = 0;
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
      slot.member = members[started++];
      const std::string name = member_name(slot.member);
      Words words{this_program(), "run", directory.case_file(name), "--output", directory.results(name)};
      words.insert(words.end(), slot.options.begin(), slot.options.end());
      slot.process = start_program(words, directory.log(name));
    }
  }
}

}  // namespace dgwave::sweep
