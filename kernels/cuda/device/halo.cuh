// The traces that subproblems of one level trade; see Interface in problem.hpp.
#pragma once

#include "kernels/cuda/device/observers.cuh"

namespace dgwave::cuda {

/// A thread for each node that the largest target takes of each trace.
template <class S>
DGWAVE_INLINE void send_traces(const SendArguments& arguments) {
  using Real = typename S::Real;
  constexpr int face_nodes = S::shape.face_nodes;
  const auto trace = static_cast<unsigned>(global_thread() / arguments.most_nodes);
  const auto node = static_cast<unsigned>(global_thread() % arguments.most_nodes);
  if (trace >= arguments.count) return;
  const TraceTarget& target = arguments.targets[arguments.interfaces[trace]];
  if (node >= target.nodes) return;
  typename S::State sum{};
  for (unsigned number = arguments.starts[trace]; number < arguments.starts[trace + 1]; ++number) {
    const SentTerm term = arguments.terms[number];
    const int* nodes = arguments.face_nodes + face_of(term.link) * face_nodes;
    if (term.map == nullptr) {
      sum = read_node<S>(arguments.state, cell_of(term.link), nodes[node]);
      continue;
    }
    const Real* column = reinterpret_cast<const Real*>(term.map) + node;
    DGWAVE_UNROLL_BY(5)
    for (int i = 0; i < face_nodes; ++i)
      sum = sum + column[i * target.nodes] * read_node<S>(arguments.state, cell_of(term.link), nodes[i]);
  }
  write(advance(target.first[arguments.state_number], trace - target.first_trace, target.stride) +
            node * sizeof sum,
        sum);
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
