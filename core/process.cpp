#include "core/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/error.hpp"
#include "core/text.hpp"

namespace dgwave {
namespace {

int spawn(Words words, const Path& output, const Path& errors) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  const pid_t child = fork();
  if (child < 0) fail("cannot start {}: {}", words.front(), std::strerror(errno));
  if (child > 0) return child;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  constexpr int appending = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(output.c_str(), appending, 0666), STDOUT_FILENO);
  dup2(open(errors.c_str(), appending, 0666), STDERR_FILENO);
  execvp(pointers.front(), pointers.data());
  _exit(ProgramEnd::not_found);
}

}  // namespace

int start_program(const Words& words, const Path& log) { return spawn(words, log, log); }

ProgramEnd run_program(const Words& words) {
  const TemporaryDirectory directory;
  const Path output = directory.path() / "output";
  const Path errors = directory.path() / "errors";
  int status = 0;
  waitpid(spawn(words, output, errors), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(output),
          read_file(errors)};
}

std::string ask_program(const Words& words) {
  const ProgramEnd end = run_program(words);
  if (end.status == ProgramEnd::not_found) fail("`{}` is not on the path", words.front());
  if (end.status != 0) fail("`{}` failed: {}", words.front(), trim(end.errors));
  return end.output;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

double cgroup_memory_limit(const Path& root) {
  double least = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    // Version 2 names no controllers.
    if (!controllers.empty() && controllers != "memory") continue;
    for (Path group = Path(path).relative_path();; group = group.parent_path()) {
      std::ifstream file(root / "sys/fs/cgroup" / controllers / group /
                         (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; file >> bytes) least = std::min(least, bytes);
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace dgwave
