// Other programs, started without a shell, so that their arguments stay text.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

using Words = std::vector<std::string>;

/// Starts a program from the path, writing to `log`, in a process group of its own. It is told to stop if
/// this process dies. Gives its id.
int start_program(const Words& words, const Path& log);

struct ProgramEnd {
  static constexpr int not_found = 127;

  int status;  // 128 + its number after a signal
  std::string output, errors;
};

ProgramEnd run_program(const Words& words);

/// Runs a program to its end, and gives what it printed. Throws with its errors if it fails.
std::string ask_program(const Words& words);

/// Empty if it is not set.
std::string environment_variable(const char* name);

Path this_program();

/// The least that this process's control groups allow, in bytes, as under Slurm or in a container.
double cgroup_memory_limit(const Path& root = "/");

}  // namespace dgwave
