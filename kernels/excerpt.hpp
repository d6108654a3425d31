// Some elements of a problem as a problem of their own, for a rank or a level.
#pragma once

#include <functional>

#include "kernels/holding.hpp"

namespace dgwave {

struct Excerpt {
  static constexpr std::uint32_t absent = UINT32_MAX;

  /// How to cut one.
  struct Cut {
    std::function<std::uint32_t(std::size_t element)> place;  // in the excerpt, or `absent`
    /// Gives the faces that were cut their ghosts. Until then they link to the zero ghost.
    std::function<void(Problem&)> mend = [](Problem&) {};
    /// The others are stepped, but add to no probe, monitor or energy.
    std::function<bool(std::size_t element)> counts = [](std::size_t) { return true; };
  };

  Problem problem;
  Holding holding;
};

/// `holding` names the elements.
Excerpt excerpt_of(const Problem& whole, Holding holding, const Excerpt::Cut& cut);

}  // namespace dgwave
