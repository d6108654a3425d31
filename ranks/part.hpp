// A problem cut into one part for each rank. Pure values: nothing here needs MPI.
#pragma once

#include "kernels/subproblems/subproblem.hpp"

namespace dgwave::ranks {

/// Counts of traces, in the order of the halo's.
struct Neighbour {
  int rank;
  std::size_t sent, received;
};

/// Its placement has the elements that read a halo, then the interior.
struct Part : Subproblem {
  std::vector<Neighbour> neighbours;

  [[nodiscard]] std::vector<Neighbour> neighbours_at(int level) const;
};

class Division {
 public:
  /// `owners` gives each element's rank. It refers to `whole`, which must outlive it.
  Division(const Problem& whole, std::vector<int> owners, int ranks);

  [[nodiscard]] Part part(int rank) const;

 private:
  /// A face that reads a trace of another rank.
  struct Cut {
    int reader, holder;
    std::size_t face;
  };

  void add_halo(int rank, Problem& own, std::vector<Neighbour>& listed) const;
  [[nodiscard]] Levels levels_of(int rank) const;

  const Problem& whole_;
  std::vector<int> owners_;
  std::vector<Placement> placements_;
  std::vector<std::uint32_t> places_;             // of each element in its part
  std::vector<std::vector<Cut>> reads_, serves_;  // by rank, in the order of the other rank
};

}  // namespace dgwave::ranks
