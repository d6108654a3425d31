// All the work that a back end queues. These are plain values, so MPI forwards them without knowing them.
#pragma once

#include <array>
#include <cstddef>
#include <variant>

#include "kernels/problem/slice.hpp"

namespace dgwave {

/// output = base + coefficient (L input + loads). The three are numbers of states;
/// base may be either of the other two, which differ.
struct Stage {
  int input, base, output;
  double coefficient;
  std::size_t signal_row;  // of the batch's table
  int level = 0;
};

/// Fills a state's ghosts from the other subproblems of a level, as a stage does for its input.
struct TradeTraces {
  int level, state;
};

/// What passes between levels from one stage to the next. A state below zero leaves its part out.
struct LevelTransfer {
  int level;
  /// The coarser level is told this state's jumps across its edges.
  int jump_state = -1;
  /// Each sample gains this state's watched traces, times a factor. The first of a step starts from zero.
  int watched_state = -1;
  bool first = false;
  std::array<double, time_samples> gains{};
  /// This state's ghosts become a weighted sum of the coarser level's samples, or at an edge its own trace
  /// plus the jump.
  int ghost_state = -1;
  std::array<double, time_samples> weights{};
  /// It follows a stage, whose output only the edges read. So the rest may run beside that stage.
  bool beside_stage = false;
};

/// Copies the elements that a level has lent, with their memory, over those of the coarser level.
struct HandBack {
  int level, state;
};

struct RecordProbes {
  int state;
};
struct RecordEnergy {
  int state;
};
/// The rate at which the loads, with that row of signals, add to the state's energy. As in the ordinary
/// stage, an element counts with its own row of the material table.
struct RecordLoadPower {
  int state;
  std::size_t signal_row;
};
/// With the phases that start at that place in the batch's table.
struct FeedMonitors {
  int state;
  std::size_t phases;
};

using Command = std::variant<Stage, TradeTraces, LevelTransfer, HandBack, RecordProbes, RecordEnergy,
                             RecordLoadPower, FeedMonitors>;

}  // namespace dgwave
