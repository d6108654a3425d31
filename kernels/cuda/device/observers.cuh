// What reads a state between stages: receivers, snapshots and energy. Sums are in a fixed order, so
// that a run repeats to the bit.
#pragma once

#include "kernels/cuda/device/config.cuh"
#include "kernels/cuda/device/hex_observers.cuh"

namespace dgwave::cuda {

DGWAVE_INLINE unsigned long long global_thread() {
  return static_cast<unsigned long long>(block_index()) * observer_threads + thread_index();
}

template <class Real>
DGWAVE_INLINE Real sum_over_warp(Real value) {
  DGWAVE_UNROLL
  for (int mask = warp_size / 2; mask > 0; mask /= 2) value += shuffle_xor(value, mask);
  return value;
}

/// Needs a double of shared memory for each warp.
DGWAVE_INLINE void store_half_of_block_sum(double sum, int threads, double* by_block) {
  auto* by_warp = reinterpret_cast<double*>(shared_memory());
  sum = sum_over_warp(sum);
  if (thread_index() % warp_size == 0) by_warp[thread_index() / warp_size] = sum;
  sync_block();
  if (thread_index() == 0) {
    for (int warp = 1; warp < threads / warp_size; ++warp) sum += by_warp[warp];
    by_block[block_index()] = sum / 2;
  }
}

template <class S>
DGWAVE_INLINE typename S::State read_node(const char* state, unsigned element, int node) {
  constexpr int bytes = sizeof(typename S::State);
  return read<typename S::Real, S::shape.fields>(advance(state, element, S::shape.nodes * bytes) +
                                                 node * bytes);
}

/// A warp for each probe.
template <class S>
DGWAVE_INLINE void sample_probes(const ProbeArguments& arguments) {
  using Real = typename S::Real;
  constexpr int nodes = S::shape.nodes;
  const int lane = thread_index() % warp_size;
  const int probe = (block_index() * observer_threads + thread_index()) / warp_size;
  if (probe >= arguments.probes) return;
  typename S::State sum{};
  for (unsigned term = arguments.starts[probe]; term < arguments.starts[probe + 1]; ++term) {
    const auto* weights =
        reinterpret_cast<const Real*>(advance(arguments.weights, term, nodes * sizeof(Real)));
    for (int node = lane; node < nodes; node += warp_size) {
      sum = sum + weights[node] * read_node<S>(arguments.state, arguments.elements[term], node);
    }
  }
  DGWAVE_UNROLL
  for (int field = 0; field < S::shape.fields; ++field) sum[field] = sum_over_warp(sum[field]);
  if (lane == 0) write(advance(arguments.samples, probe, sizeof sum), sum);
}

/// A thread for each node.
template <class S>
DGWAVE_INLINE void pick_field(const FieldArguments& arguments) {
  const int node = block_index() * observer_threads + thread_index();
  if (node >= arguments.nodes) return;
  arguments.values[node] =
      read<typename S::Real, 1>(advance(arguments.first, node, sizeof(typename S::State)))[0];
}

/// A thread's part of the sum over elements of measure x q . (Q M) q, as a sum of squares, in which nothing
/// cancels.
template <class S>
DGWAVE_INLINE double simplex_energies(const EnergyArguments& arguments) {
  using Real = typename S::Real;
  constexpr int nodes = S::shape.nodes;
  constexpr int rows = nodes < 10 ? nodes : 5;  // of the root for a thread, which reads q once for all
  constexpr int slices = divide_up(nodes, rows);
  constexpr int elements = observer_threads / slices;
  const int slice = thread_index() % slices;
  const auto* root = reinterpret_cast<const Real*>(arguments.mass_root);

  double sum = 0;
  int element = thread_index() / slices < elements ? block_index() * elements + thread_index() / slices
                                                   : arguments.elements;
  for (; element < arguments.elements; element += block_count() * elements) {
    Array<typename S::State, rows> modes{};
    DGWAVE_UNROLL_BY(5)
    for (int j = 0; j < nodes; ++j) {
      const typename S::State q = read_node<S>(arguments.state, element, j);
      DGWAVE_UNROLL
      for (int row = 0; row < rows; ++row) {
        const int node = slice + row * slices;
        if (node < nodes) modes[row] = modes[row] + root[node * nodes + j] * q;
      }
    }
    const unsigned material_row =
        reinterpret_cast<const typename S::Record*>(arguments.records)[element].material;
    const auto material = read<Real, S::shape.coefficients>(
        advance(arguments.material_table, material_row, sizeof(typename S::Material)));
    Real part = 0;
    DGWAVE_UNROLL
    for (int row = 0; row < rows; ++row) part += S::Physics::inner(material, modes[row], modes[row]);
    sum += static_cast<double>(part * reinterpret_cast<const Real*>(arguments.measures)[element]);
  }

  return sum;
}

/// Each block's part of the energy. Needs a double of shared memory for each warp.
template <class S>
DGWAVE_INLINE void sum_energy(const EnergyArguments& arguments) {
  double sum = 0;
  if constexpr (S::shape.is_hex()) {
    constexpr int nodes = S::shape.nodes;
    for (unsigned long long at = global_thread(); at < 1ULL * nodes * arguments.elements;
         at += block_count() * observer_threads) {
      const auto element = static_cast<unsigned>(at / nodes);
      const auto node = static_cast<int>(at % nodes);
      sum += static_cast<double>(
          hex_energy_at<S>(arguments, element, node, read_node<S>(arguments.state, element, node)));
    }
  } else {
    sum = simplex_energies<S>(arguments);
  }
  store_half_of_block_sum(sum, observer_threads, arguments.partial_sums);
}

/// Each block's part of the sum over loaded elements of measure x q . (Q M) loads, with a thread for each
/// node. A point load's terms all but cancel, so they are summed in double. Needs a double of shared memory
/// for each warp.
template <class S>
DGWAVE_INLINE void sum_load_power(const LoadPowerArguments& arguments) {
  using Real = typename S::Real;
  constexpr int nodes = S::shape.nodes, fields = S::shape.fields;
  const auto add = [](Array<double, fields>& sum, double factor, const typename S::State& q) {
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i) sum[i] += factor * static_cast<double>(q[i]);
  };
  double sum = 0;
  for (unsigned long long at = global_thread(); at < 1ULL * nodes * arguments.count;
       at += block_count() * observer_threads) {
    const auto item = static_cast<unsigned>(at / nodes);
    const auto node = static_cast<int>(at % nodes);
    const unsigned element = arguments.elements[arguments.starts[item]];
    Array<double, fields> rate{}, moment{};
    for (unsigned load = arguments.starts[item]; load < arguments.starts[item + 1]; ++load) {
      const Real signal = reinterpret_cast<const Real*>(arguments.signals)[arguments.load_signals[load]];
      if (signal != 0) add(rate, signal, read_node<S>(arguments.load_values, load, node));
    }
    if constexpr (S::shape.is_hex()) {
      add(moment, arguments.mass[node], read_node<S>(arguments.state, element, node));
    } else {
      DGWAVE_UNROLL_BY(5)
      for (int j = 0; j < nodes; ++j)
        add(moment, arguments.mass[j * nodes + node], read_node<S>(arguments.state, element, j));
    }
    const auto* row = reinterpret_cast<const Real*>(
        advance(arguments.material_table,
                reinterpret_cast<const typename S::Record*>(arguments.records)[element].material,
                sizeof(typename S::Material)));
    Array<double, S::shape.coefficients> material;
    DGWAVE_UNROLL
    for (int i = 0; i < S::shape.coefficients; ++i) material[i] = row[i];
    sum += S::Physics::inner(material, moment, rate) *
           static_cast<double>(reinterpret_cast<const Real*>(arguments.measures)[element]);
  }
  store_half_of_block_sum(2 * sum, observer_threads, arguments.partial_sums);
}

}  // namespace dgwave::cuda
