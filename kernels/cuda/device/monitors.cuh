// What is accumulated or summed after each step: see kernels/problem/monitors.hpp.
#pragma once

#include "kernels/cuda/device/observers.cuh"
#include "kernels/physics/ground_motion.hpp"
#include "kernels/problem/point_value.hpp"

namespace dgwave::cuda {

/// A thread for each value of the elements.
template <class S>
DGWAVE_INLINE void add_to_transform(const TransformArguments& arguments) {
  using Real = typename S::Real;
  constexpr unsigned size = S::shape.nodes * S::shape.fields;
  const auto member = static_cast<unsigned>(global_thread() / size);
  const auto at = static_cast<unsigned>(global_thread() % size);
  if (member >= arguments.count) return;
  const Real value = reinterpret_cast<const Real*>(
      advance(arguments.state, arguments.elements[member], size * sizeof(Real)))[at];
  const auto* phases = reinterpret_cast<const Real*>(arguments.phases);
  Real* sums = reinterpret_cast<Real*>(
      advance(arguments.sums, member, 2 * arguments.frequencies * size * sizeof(Real)));
  for (unsigned part = 0; part < 2 * arguments.frequencies; part += 2) {
    const Real real = sums[part * size + at], imaginary = sums[(part + 1) * size + at];
    sums[part * size + at] = real + phases[part] * value;
    sums[(part + 1) * size + at] = imaginary + phases[part + 1] * value;
  }
}

/// A thread for each point.
template <class S>
DGWAVE_INLINE void follow_peaks(const PeakArguments& arguments) {
  using Real = typename S::Real;
  constexpr int nodes = S::shape.nodes, fields = S::shape.fields;
  const auto element = static_cast<unsigned>(global_thread() / nodes);
  const auto point = static_cast<unsigned>(global_thread() % nodes);
  if (element >= arguments.elements) return;
  typename S::State q{};
  if constexpr (S::shape.is_hex()) {
    q = hex_value_at<S>(reinterpret_cast<const Real*>(arguments.values),
                        advance(arguments.state, element, nodes * sizeof q), static_cast<int>(point));
  } else {
    DGWAVE_UNROLL_BY(5)
    for (int node = 0; node < nodes; ++node) {
      q = q + reinterpret_cast<const Real*>(arguments.values)[node * nodes + point] *
                  read_node<S>(arguments.state, element, node);
    }
  }
  const int unlit = arguments.waves > 0 ? arguments.unlit_numbers[element] : -1;
  for (unsigned wave = 0; wave < arguments.waves && unlit >= 0; ++wave) {
    const Real place = reinterpret_cast<const Real*>(
        advance(arguments.places, unlit * arguments.waves + wave, nodes * sizeof(Real)))[point];
    q = q + sample_at(reinterpret_cast<const Real*>(arguments.wave_samples), place) *
                read<Real, fields>(advance(arguments.wave_states, wave, sizeof q));
  }
  for (unsigned map = 0; map < arguments.maps; ++map) {
    Real square = 0;
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i)
      square += reinterpret_cast<const Real*>(arguments.weights)[map * fields + i] * q[i] * q[i];
    Real* held = reinterpret_cast<Real*>(
                     advance(arguments.peaks, element, arguments.maps * 3 * nodes * sizeof(Real))) +
                 map * 3 * nodes + point;
    const Array<Real, 3> next = follow_peak<Real>({held[0], held[nodes], held[2 * nodes]},
                                                  square > 0 ? square * inverse_sqrt(square) : 0);
    DGWAVE_UNROLL
    for (int i = 0; i < 3; ++i) held[i * nodes] = next[i];
  }
}

/// The points of one element are neighbours, so a warp's reads of a node are mostly one.
template <class S, class Arguments>
DGWAVE_INLINE typename S::State state_at_point(const Arguments& arguments, unsigned point) {
  using Real = typename S::Real;
  constexpr int dim = S::shape.dim;
  const unsigned element = arguments.elements[point];
  typename S::State q{};
  for_basis_at<S::shape.order>(
      dim, S::shape.order, S::shape.is_hex(), reinterpret_cast<const Real*>(arguments.line),
      reinterpret_cast<const Real*>(advance(arguments.places, point, dim * sizeof(Real))),
      [&](int node, Real weight)
          DGWAVE_LAMBDA { q = q + weight * read_node<S>(arguments.state, element, node); });
  return q;
}

/// A thread for each point.
template <class S>
DGWAVE_INLINE void follow_ground(const GroundArguments& arguments) {
  using Real = typename S::Real;
  if constexpr (S::Physics::is_solid) {
    if (global_thread() >= arguments.points) return;
    const auto point = static_cast<unsigned>(global_thread());
    const typename S::State q = state_at_point<S>(arguments, point);
    follow_ground_motion<Real>(
        reinterpret_cast<Real*>(advance(arguments.held, point, ground_values * sizeof(Real))),
        {q[0], S::shape.dim == 3 ? q[1] : 0, q[S::shape.dim - 1]},
        *reinterpret_cast<const Real*>(arguments.steps_a_time),
        [](Real square) DGWAVE_LAMBDA { return square > 0 ? square * inverse_sqrt(square) : 0; });
  }
}

/// A thread for each point.
template <class S>
DGWAVE_INLINE void sample_grid(const GridArguments& arguments) {
  using Real = typename S::Real;
  using State = typename S::State;
  constexpr int fields = S::shape.fields;
  if (global_thread() >= arguments.points) return;
  const auto point = static_cast<unsigned>(global_thread());
  const State q = state_at_point<S>(arguments, point);
  char* sums = advance(arguments.sums, point, 2 * arguments.frequencies * sizeof(State));
  for (unsigned part = 0; part < 2 * arguments.frequencies; ++part, sums += sizeof(State))
    write(sums, read_fresh<Real, fields>(sums) + reinterpret_cast<const Real*>(arguments.phases)[part] * q);
  Real* held = reinterpret_cast<Real*>(advance(arguments.peaks, point, 3 * arguments.maps * sizeof(Real)));
  for (unsigned map = 0; map < arguments.maps; ++map, held += 3) {
    Real square = 0;
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i)
      square += reinterpret_cast<const Real*>(arguments.weights)[map * fields + i] * q[i] * q[i];
    const Array<Real, 3> next =
        follow_peak<Real>({held[0], held[1], held[2]}, square > 0 ? square * inverse_sqrt(square) : 0);
    DGWAVE_UNROLL
    for (int i = 0; i < 3; ++i) held[i] = next[i];
  }
}

/// A block for each run of faces. Needs a double of shared memory for each warp.
template <class S>
DGWAVE_INLINE void sum_power(const PowerArguments& arguments) {
  using Real = typename S::Real;
  constexpr int dim = S::shape.dim, face_nodes = S::shape.face_nodes;
  const unsigned first = arguments.runs[block_index()];
  const unsigned items = (arguments.runs[block_index() + 1] - first) * arguments.points;
  double sum = 0;
  for (unsigned item = thread_index(); item < items; item += observer_threads) {
    const unsigned link = arguments.links[first + item / arguments.points];
    const Real* values =
        reinterpret_cast<const Real*>(arguments.values) + item % arguments.points * face_nodes;
    typename S::State q{};
    DGWAVE_UNROLL_BY(5)
    for (int i = 0; i < face_nodes; ++i)
      q = q + values[i] * read_node<S>(arguments.state, cell_of(link),
                                       arguments.face_nodes[face_of(link) * face_nodes + i]);
    const auto normal =
        read<Real, dim>(advance(arguments.normals, first * arguments.points + item, dim * sizeof(Real)));
    sum += static_cast<double>(dot(q, S::Physics::flux(normal, q)));
  }
  store_half_of_block_sum(sum, observer_threads, arguments.partial_sums);
}

}  // namespace dgwave::cuda
