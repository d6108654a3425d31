// Some elements of a problem as a problem of their own, for a rank or a level.
#pragma once

#include <functional>

#include "kernels/subproblems/placement.hpp"

namespace dgwave {

struct Subproblem {
  static constexpr std::uint32_t absent = UINT32_MAX;

  /// How to cut one.
  struct Cut {
    std::function<std::uint32_t(std::size_t element)> place;  // in the subproblem, or `absent`
    /// Gives the faces that were cut their ghosts. Until then they link to the zero ghost.
    std::function<void(Problem&)> mend = [](Problem&) {};
    /// The others are stepped, but add to no probe, monitor or energy.
    std::function<bool(std::size_t element)> counts = [](std::size_t) { return true; };
  };

  Problem problem;
  Placement placement;
};

/// `placement` names the elements.
Subproblem subproblem_of(const Problem& whole, Placement placement, const Subproblem::Cut& cut);

}  // namespace dgwave
