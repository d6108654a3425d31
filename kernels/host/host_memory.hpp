// The part of a stage that belongs to media with memory, for the reference and the CPU.
#pragma once

#include "kernels/host/host_states.hpp"
#include "kernels/problem/command.hpp"

namespace dgwave {

template <class Real>
class HostMemory {
 public:
  /// It refers to `problem` and `states`.
  HostMemory(const Problem& problem, const HostStates<Real>& states, std::size_t lanes);

  /// Steps the memory, and adds its loss to the fields that the rest of the stage has written.
  void step(const Stage& stage, const Loads& loads, std::span<const double> signals) const;

 private:
  template <class Physics>
  class Element;

  const Problem& problem_;
  const HostStates<Real>& states_;
  std::size_t lanes_;
  std::vector<Real> table_;
  std::vector<Real> values_, projection_;  // [node][point] and [point][node], where a simplex's medium varies
};

}  // namespace dgwave
