// One level's level_interface, for a back end whose states are in host memory.
#pragma once

#include "kernels/host/host_states.hpp"
#include "kernels/problem/command.hpp"

namespace dgwave {

template <class Real>
class HostLevelInterface {
 public:
  HostLevelInterface(const Problem& problem, const Storage& storage, const HostStates<Real>& states);

  /// `coarser` is null if the level has lent nothing.
  void transfer(const LevelTransfer& transfer, HostLevelInterface* coarser);
  void hand_back(int state, const HostLevelInterface& coarser) const;

 private:
  const Problem& problem_;
  const HostStates<Real>& states_;
  std::vector<Real> samples_;  // [watched face][sample][face node][field]
  std::vector<Real> jumps_;    // [edge][face node][field]
  std::vector<Slice> lent_, borrowed_;
};

}  // namespace dgwave
