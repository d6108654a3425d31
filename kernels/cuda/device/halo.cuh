// The traces that subproblems of one level trade; see Interface in problem.hpp.
#pragma once

#include "kernels/cuda/device/observers.cuh"

namespace dgwave::cuda {

/// A thread for each value that the largest target takes of each trace.
template <class S>
DGWAVE_INLINE void send_traces(const SendArguments& arguments) {
  using Real = typename S::Real;
  constexpr int fields = S::shape.fields, face_nodes = S::shape.face_nodes;
  const auto trace = static_cast<unsigned>(global_thread() / arguments.most_values);
  const auto value = static_cast<unsigned>(global_thread() % arguments.most_values);
  if (trace >= arguments.count) return;
  const TraceTarget& target = arguments.targets[arguments.interfaces[trace]];
  if (value >= target.values) return;
  const unsigned link = arguments.links[trace];
  const int* nodes = arguments.face_nodes + face_of(link) * face_nodes;
  const Real* field = reinterpret_cast<const Real*>(advance(arguments.state, cell_of(link),
                                                            S::shape.nodes * sizeof(typename S::State))) +
                      value % fields;
  Real sum = 0;
  if (target.map == nullptr) {
    sum = field[nodes[value / fields] * fields];
  } else {
    const Real* row = reinterpret_cast<const Real*>(target.map) + value / fields * face_nodes;
    DGWAVE_UNROLL_BY(5)
    for (int i = 0; i < face_nodes; ++i) sum += row[i] * field[nodes[i] * fields];
  }
  reinterpret_cast<Real*>(
      advance(target.first[arguments.state_number], trace - target.first_trace, target.stride))[value] = sum;
}

/// A thread for each value of the messages.
template <class S>
DGWAVE_INLINE void receive_traces(const ReceiveArguments& arguments) {
  using Real = typename S::Real;
  constexpr int size = S::shape.face_nodes * S::shape.fields;
  const auto trace = static_cast<unsigned>(global_thread() / size);
  if (trace >= arguments.count) return;
  reinterpret_cast<Real*>(
      advance(arguments.ghosts, trace, S::shape.nodes * sizeof(typename S::State)))[global_thread() % size] =
      reinterpret_cast<const Real*>(arguments.traces)[global_thread()];
}

}  // namespace dgwave::cuda
