// Command-line arguments that several commands take.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"

namespace dgwave {

struct CaseArguments {
  Path file;
  std::vector<std::string> settings;  // KEY=VALUE
  Path output;                        // overrides output.directory
};

struct DeviceArguments {
  std::string device = "auto";
  int threads = 0;  // 0 leaves OpenMP's choice
  std::string kernels = "auto";
};

struct RunArguments {
  bool resume = false, overwrite = false, quiet = false, json = false;
  Path meshes;              // where generated meshes are shared
  Path turn;                // a file to lock while the device is in use
  std::size_t members = 1;  // of the sweep that it is in, which share its tuning
  std::string plan;         // as an earlier run's summary describes it
  bool helps = false;       // with the shots of a survey that another process runs
};

struct SweepArguments {
  Path file, output;
  int jobs = 0;  // 0 for one a GPU, or else one a core
  bool overwrite = false, slurm = false, dry_run = false, status = false, collect = false, quiet = false;
};

/// Which kernels to cover; an empty list takes all.
struct Selection {
  std::vector<std::string> equations, precisions, shapes;
  std::vector<int> dimensions, orders;
};

}  // namespace dgwave
