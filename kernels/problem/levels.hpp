// Local time stepping, as plain values. Level 0 is the coarsest. Each level steps a problem of its own: its
// elements, and an overlap into the finer levels. docs/method.md says why.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "kernels/problem/slice.hpp"

namespace dgwave {

/// The levels that step an element. The result of its own counts; the coarser have it in their overlap.
struct LevelSpan {
  std::uint8_t coarsest, own;

  [[nodiscard]] bool has(int level) const { return coarsest <= level && level <= own; }
  [[nodiscard]] LevelSpan shared_with(LevelSpan other) const {
    return {std::max(coarsest, other.coarsest), std::min(own, other.own)};
  }
};

struct Levels {
  std::vector<int> ratios{1};  // [level]: its steps in one of the level before
  // These are empty for one level.
  std::vector<LevelSpan> spans{};  // [element], then [the element behind each trace that the halo receives]
  std::vector<LevelSpan> sent{}, received{};  // [trace of the halo]: the levels that step both its sides

  [[nodiscard]] int count() const { return static_cast<int>(ratios.size()); }
  [[nodiscard]] bool is_local() const { return count() > 1; }
  /// In one of level 0.
  [[nodiscard]] std::size_t steps_of(int level) const {
    return level == 0 ? 1 : ratios[level] * steps_of(level - 1);
  }
};

/// Where one level's problem meets its neighbours'. Both sides list the same things in the same order.
struct LevelInterface {
  std::size_t ghosts = 0;              // for the faces that read the coarser level; they follow the halo's
  std::vector<std::uint32_t> watched;  // links to the faces that the finer level's ghosts stand for
  std::vector<std::uint32_t> edges;    // links to the faces where the overlap ends; their ghosts come next
  std::vector<std::uint32_t> coarser_edges;  // [edge of the coarser level][this side, beyond], as links
  std::vector<std::uint32_t> lent;           // elements in the coarser level's overlap, ascending
  std::vector<std::uint32_t> borrowed;       // the overlap, ascending
};

/// The work at a level's level_interface between two stages. A state below zero leaves its part out.
struct LevelTransfer {
  int level;
  /// First this state's halo is fetched, since no stage has done so.
  int halo_state = -1;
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

}  // namespace dgwave
