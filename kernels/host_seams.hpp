// One level's seams, for a back end whose states are in host memory.
#pragma once

#include "kernels/host_states.hpp"
#include "kernels/levels/strands.hpp"

namespace dgwave {

template <class Real>
class HostSeams {
 public:
  HostSeams(const Problem& problem, const CubatureBatches& batches, const HostStates<Real>& states);

  /// `coarser` is null if the level has lent nothing.
  void stitch(const Stitch& stitch, HostSeams* coarser);
  void hand_back(int state, const HostSeams& coarser) const;

 private:
  [[nodiscard]] Real* array_of(Strand::Array array, int state) const;

  const Problem& problem_;
  const HostStates<Real>& states_;
  std::vector<Real> samples_;  // [watched face][sample][face node][field]
  std::vector<Real> jumps_;    // [edge][face node][field]
  std::vector<Strand> lent_, borrowed_;
};

}  // namespace dgwave
