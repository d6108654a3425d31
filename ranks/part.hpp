// A problem cut into one part for each rank. Pure values: nothing here needs MPI.
#pragma once

#include <array>

#include "kernels/problem.hpp"

namespace dgwave::ranks {

/// Which elements, probes and stored values of the whole a part holds.
struct Holding {
  /// Those that read a halo, then the interior; each of the two ascends.
  std::vector<std::uint32_t> elements;
  std::size_t border = 0;
  std::vector<std::uint32_t> probes;

  struct Run {
    std::size_t first, last;
  };
  /// Of each store, the values of the whole's that the part's are, in turn.
  std::array<std::vector<Run>, all_stores.size()> stores;
  void hold(Store store, std::size_t first, std::size_t count);

  /// The part's elements that are among [first, last) of the whole.
  [[nodiscard]] std::array<Run, 2> runs_in(std::size_t first, std::size_t last) const;
};

/// Counts of traces, in the order of the halo's.
struct Neighbour {
  int rank;
  std::size_t sent, received;
};

struct Part {
  Problem problem;
  Holding holding;
  std::vector<Neighbour> neighbours;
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

  void add_halo(int rank, Part& part) const;
  void add_walls(int rank, Part& part) const;
  void add_cubature(int rank, Part& part) const;
  void add_monitors(int rank, Part& part) const;
  /// The places in `elements` of those that a rank owns, in the order that its part has them.
  [[nodiscard]] std::vector<std::size_t> owned(int rank, const std::vector<std::uint32_t>& elements) const;
  void add_loads(int rank, Part& part) const;
  void add_probes(int rank, Part& part) const;

  const Problem& whole_;
  std::vector<int> owners_;
  std::vector<Holding> holdings_;
  std::vector<std::uint32_t> places_;                      // of each element in its part
  std::vector<std::vector<Cut>> reads_, serves_;           // by rank, in the order of the other rank
  std::vector<std::vector<std::uint32_t>> loads_, walls_;  // by rank
};

}  // namespace dgwave::ranks
