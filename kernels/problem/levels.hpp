// Local time stepping, as plain values. Level 0 is the coarsest. Each level steps subproblems of its own: its
// elements, and an overlap into the finer levels. docs/method.md says why.
#pragma once

#include <cstdint>
#include <vector>

namespace dgwave {

/// The levels that step an element. The result of its own counts; the coarser have it in their overlap.
struct LevelSpan {
  std::uint8_t coarsest, own;

  [[nodiscard]] bool has(int level) const { return coarsest <= level && level <= own; }
};

struct Levels {
  std::vector<int> ratios{1};      // [level]: its steps in one of the level before
  std::vector<LevelSpan> spans{};  // [element]; empty for one level

  [[nodiscard]] int count() const { return static_cast<int>(ratios.size()); }
  [[nodiscard]] bool is_local() const { return count() > 1; }
  [[nodiscard]] LevelSpan span_of(std::size_t element) const {
    return is_local() ? spans[element] : LevelSpan{};
  }
  /// In one of level 0.
  [[nodiscard]] std::size_t steps_of(int level) const {
    return level == 0 ? 1 : ratios[level] * steps_of(level - 1);
  }
};

/// Where a subproblem meets those of the next levels. Both sides list the same things in the same order.
struct LevelInterface {
  std::size_t ghosts = 0;              // for the faces that read the coarser level; they follow the halo's
  std::vector<std::uint32_t> watched;  // links to the faces that the finer level's ghosts stand for
  std::vector<std::uint32_t> edges;    // links to the faces where the overlap ends; their ghosts come next
  std::vector<std::uint32_t>
      coarser_edges;  // [edge of the coarser level]: links to this side and beyond, and the turn
  std::vector<std::uint32_t> lent;      // elements in the coarser level's overlap, ascending
  std::vector<std::uint32_t> borrowed;  // the overlap, ascending
};

}  // namespace dgwave
