// Some elements of a problem as a problem of their own.
#pragma once

#include "kernels/subproblems/placement.hpp"

namespace dgwave {

struct Subproblem {
  Problem problem;
  Placement placement;
  int level = 0;
};

/// The elements with nothing moving beyond them, and without monitors. They ascend, may be of any types, and
/// have all pieces of a mortar or none.
Problem isolated_part(const Problem& whole, const std::vector<std::uint32_t>& elements);

/// Cuts any number of subproblems, each in a time that goes with its own size.
class Cutter {
 public:
  /// It refers to `whole`, which must outlive it.
  explicit Cutter(const Problem& whole);

  /// `add_ghosts` links the faces that were cut to their ghosts. Until then they link to the zero ghost.
  [[nodiscard]] Problem cut(const Placement& placement, const std::function<void(Problem&)>& add_ghosts);
  /// For a Placement of those elements.
  [[nodiscard]] std::vector<std::vector<Segment>> segments_of(const Problem& own,
                                                              const std::vector<std::uint32_t>& elements);

 private:
  void add_blocks(const Placement& placement, Problem& own) const;
  void add_walls(const Placement& placement, Problem& own) const;

  const Problem& whole_;
  std::vector<std::uint32_t> block_numbers_;      // [element]
  std::vector<std::uint32_t> places_;             // [element], in the subproblem in hand
  std::vector<std::vector<std::size_t>> starts_;  // [array][element]; empty until needed
};

}  // namespace dgwave
