// The traces that subproblems of one level trade; see Interface in problem.hpp.
#pragma once

#include "kernels/cuda/device/observers.cuh"

namespace dgwave::cuda {

/// A warp for each trace. Its lanes bring a term's nodes to shared memory, and each sums some of the
/// target's.
template <class S>
DGWAVE_INLINE void send_traces(const SendArguments& arguments) {
  using Real = typename S::Real;
  constexpr int face_nodes = S::shape.face_nodes, fields = S::shape.fields,
                stride = staged_node_bytes(S::shape);
  constexpr int each = 2;  // of the target's nodes at a time
  const auto trace = static_cast<unsigned>(global_thread() / warp_size);
  if (trace >= arguments.count) return;
  const TraceTarget& target = arguments.targets[arguments.interfaces[trace]];
  const unsigned lane = thread_index() % warp_size, nodes = target.nodes;
  char* staged = shared_memory() + (thread_index() - lane) * stride;
  char* to = advance(target.first[arguments.state_number], trace - target.first_trace, target.stride);
  for (unsigned node = lane; node - lane < nodes; node += each * warp_size) {
    Array<typename S::State, each> sums{};
    for (unsigned number = arguments.starts[trace]; number < arguments.starts[trace + 1]; ++number) {
      const SentTerm term = arguments.terms[number];
      const auto source = [&](unsigned i) DGWAVE_LAMBDA {
        typename S::State q = read_node<S>(arguments.state, cell_of(term.link),
                                           arguments.face_nodes[face_of(term.link) * face_nodes + i]);
        DGWAVE_UNROLL
        for (int force = 0; force < S::shape.forces && S::Physics::is_electric; ++force)
          q[force] *= sizeof(Real) == 4 ? term.single_force_factor : static_cast<Real>(term.force_factor);
        return q;
      };
      DGWAVE_UNROLL
      for (int k = 0; k < each; ++k) {
        if (term.map == nullptr && node + k * warp_size < nodes) sums[k] = source(node + k * warp_size);
      }
      for (int first = 0; first < face_nodes && term.map != nullptr; first += warp_size) {
        if (first + lane < face_nodes) write(staged + lane * stride, source(first + lane));
        sync_warp();
        DGWAVE_UNROLL_BY(8)
        for (int i = first; i < first + warp_size && i < face_nodes; ++i) {
          const auto q = slice<0, fields>(read<Real, stride / sizeof(Real)>(staged + (i - first) * stride));
          const Real* column = reinterpret_cast<const Real*>(term.map) + i * nodes + node;
          DGWAVE_UNROLL
          for (int k = 0; k < each; ++k)
            sums[k] = sums[k] + (node + k * warp_size < nodes ? read_only(column + k * warp_size) : 0) * q;
        }
        sync_warp();
      }
    }
    DGWAVE_UNROLL
    for (int k = 0; k < each; ++k) {
      if (node + k * warp_size < nodes) write(to + (node + k * warp_size) * sizeof sums[k], sums[k]);
    }
  }
}

}  // namespace dgwave::cuda
