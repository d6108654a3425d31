// What the root asks of all ranks, and their replies.
#pragma once

#include "core/bytes.hpp"
#include "kernels/subproblems/placement.hpp"

namespace dgwave::ranks {

struct Leave {
  int status;
};
/// For the PartHolder of every worker, together with the root.
struct PlanParts {
  int threads;  // as below
  std::string bytes;
};
/// The plan of each worker's part follows.
struct Assemble {
  int threads;  // 0 for a share of the machine
};
struct Prepare {
  std::string device;  // as `--device` spells it
  std::string plan;    // the root's
  int family = -1;     // as in Tuning, where one is set
  double tuning_seconds = 0;
};
/// The workers run their own command line, and reply nothing.
struct WorkAlone {
  bool unused = false;
};
struct Upload {
  ArrayId array;
  int state;
  std::size_t first;
  std::vector<double> values;
};
struct Download {
  ArrayId array;
  int state;
  std::size_t first, count;
};
struct Clear {
  ArrayId array;
  int state;
};
/// For the PartHolder of every rank, together.
struct Task {
  std::string bytes;
};
struct Batch {
  std::vector<double> signals;
  std::size_t records = 0;
  std::vector<Command> commands;
};

using Request = std::variant<Leave, WorkAlone, PlanParts, Assemble, Prepare, Loads, Probes, Upload, Download,
                             Clear, Task, Batch>;

struct Reply {
  Gathered values;
  std::string answer;              // to a task
  std::vector<std::size_t> sizes;  // [array]: its share, once it has assembled its part
  std::vector<PartialRecords> records;
  bool stop = false;  // the rank has had a signal
  bool refused = false;
  std::string error_key, error;
  std::string gpu;  // the UUID of the one that it has just opened
};

}  // namespace dgwave::ranks
