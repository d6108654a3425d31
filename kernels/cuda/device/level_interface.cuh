// What passes between the levels of local time stepping; see levels.hpp.
#pragma once

#include "kernels/cuda/device/config.cuh"

namespace dgwave::cuda {

/// Whether any of this block's threads below serves an edge.
template <class S>
DGWAVE_INLINE bool reaches_edges(const LevelTransferArguments& arguments) {
  const unsigned long long before = arguments.jump_count + arguments.watched_count + arguments.ghost_count;
  return arguments.edge_count > 0 &&
         (block_index() + 1ULL) * observer_threads > before * S::shape.face_nodes * S::shape.fields;
}

/// A thread for each value of the jumps, then of the watched traces, then of the ghosts, with the edges'
/// last.
template <class S>
DGWAVE_INLINE void transfer_traces(const LevelTransferArguments& arguments) {
  using Real = typename S::Real;
  constexpr int fields = S::shape.fields, face_nodes = S::shape.face_nodes, size = face_nodes * fields;
  constexpr int element_bytes = S::shape.nodes * sizeof(typename S::State);
  constexpr int sample_bytes = time_samples * size * sizeof(Real);
  const auto at = static_cast<unsigned long long>(block_index()) * observer_threads + thread_index();
  auto face = static_cast<unsigned>(at / size);
  const auto value = static_cast<int>(at % size);
  const auto factor = [](const SampleFactors& factors, int sample) DGWAVE_LAMBDA {
    return in_precision<Real>(factors.f32[sample], factors.f64[sample]);
  };
  const auto fresh = [](const Real* from) DGWAVE_LAMBDA {
    return read_fresh<Real, 1>(reinterpret_cast<const char*>(from))[0];
  };
  const auto trace = [&](const char* state, unsigned link, unsigned turn = 0) DGWAVE_LAMBDA {
    const int node =
        arguments.face_nodes[face_of(link) * face_nodes + turned_node(value / fields, turn, S::shape.order)];
    return fresh(reinterpret_cast<const Real*>(advance(state, cell_of(link), element_bytes)) + node * fields +
                 value % fields);
  };
  if (face < arguments.jump_count) {
    const unsigned* sides = arguments.coarser_edges + 3ULL * face;
    reinterpret_cast<Real*>(arguments.coarser_jumps)[at] =
        trace(arguments.jump_state, sides[1], sides[2]) - trace(arguments.jump_state, sides[0]);
    return;
  }
  face -= arguments.jump_count;
  if (face < arguments.watched_count) {
    const Real watched = trace(arguments.watched_state, arguments.watched[face]);
    Real* samples = reinterpret_cast<Real*>(advance(arguments.samples, face, sample_bytes)) + value;
    Array<Real, time_samples> sums;
    DGWAVE_UNROLL
    for (int k = 0; k < time_samples; ++k) sums[k] = arguments.first ? Real(0) : fresh(samples + k * size);
    DGWAVE_UNROLL
    for (int k = 0, i = 0; k < time_samples; ++k, i += size)
      samples[i] = sums[k] + factor(arguments.gains, k) * watched;
    return;
  }
  face -= arguments.watched_count;
  if (face >= arguments.ghost_count + arguments.edge_count) return;
  Real sum = 0;
  if (face < arguments.ghost_count) {
    const Real* samples =
        reinterpret_cast<const Real*>(advance(arguments.coarser_samples, face, sample_bytes)) + value;
    DGWAVE_UNROLL
    for (int k = 0, i = 0; k < time_samples; ++k, i += size)
      sum += factor(arguments.weights, k) * fresh(samples + i);
  } else {
    const unsigned edge = face - arguments.ghost_count;
    sum = trace(arguments.ghost_state, arguments.edges[edge]) +
          reinterpret_cast<const Real*>(advance(arguments.jumps, edge, size * sizeof(Real)))[value];
  }
  reinterpret_cast<Real*>(
      advance(arguments.ghost_state, arguments.first_ghost + face, element_bytes))[value] = sum;
}

/// A warp for each slice.
template <class S>
DGWAVE_INLINE void copy_slices(const SliceArguments& arguments) {
  using Real = typename S::Real;
  const unsigned number = block_index() * (observer_threads / warp_size) + thread_index() / warp_size;
  if (number >= arguments.count) return;
  const Slice slice = arguments.lent[number];
  const Real* from = reinterpret_cast<const Real*>(arguments.from[slice.array]) + slice.first;
  Real* to = reinterpret_cast<Real*>(arguments.to[slice.array]) + arguments.borrowed[number].first;
  for (unsigned i = thread_index() % warp_size * slice.stride; i < slice.count * slice.stride;
       i += warp_size * slice.stride)
    to[i] = from[i];
}

}  // namespace dgwave::cuda
