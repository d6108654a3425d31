// A problem cut into one subproblem for each rank, level and type. Pure values: nothing here needs MPI.
#pragma once

#include "kernels/subproblems/subproblem.hpp"

namespace dgwave {

/// The same owners, with the ranks numbered in a circle from `first`.
std::vector<int> counted_from(int first, int ranks, std::vector<int> owners);

class Decomposition {
 public:
  /// `owners` gives each element's rank; without them there is one. It refers to `whole` and `levels`.
  Decomposition(const Problem& whole, const Levels& levels, std::vector<int> owners = {}, int ranks = 1);

  /// By level, then type. None is empty.
  [[nodiscard]] std::vector<Subproblem> subproblems_of(int rank);

 private:
  [[nodiscard]] int owner(std::size_t element) const { return owners_.empty() ? 0 : owners_[element]; }
  void add_halo(const Placement& placement, int level, Problem& own) const;
  void add_level_interface(const Placement& placement, int level, Problem& own) const;

  const Problem& whole_;
  const Levels& levels_;
  std::vector<int> owners_;
  std::vector<Placement> parts_;  // [rank]: the plain elements that meet another rank come first
  Cutter cutter_;
};

}  // namespace dgwave
