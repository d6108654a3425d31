// How the stage ends a microblock: its loads and the loss of its memory are added, and it is stored.
#pragma once

#include "kernels/cuda/device/memory.cuh"
#include "kernels/cuda/device/team.cuh"

namespace dgwave::cuda {

/// A warp takes an element, or the whole team a large one, and sums its loads in order, so no atomics are
/// needed.
template <class C>
DGWAVE_INLINE void add_loads(unsigned thread, const StageArguments& arguments, int microblock, char* result) {
  using Real = typename C::Real;
  constexpr int elements = C::plan.elements;
  constexpr int values = C::shape.nodes * C::shape.fields;
  constexpr int lanes =
      C::shape.is_hex() && C::shape.face_nodes > warp_size ? C::layout.team_threads : warp_size;
  constexpr int each = divide_up(values, lanes) < 10 ? divide_up(values, lanes) : 10;
  constexpr unsigned at_once = C::layout.threads * C::plan.blocks <= 384 ? 4 : 2;  // as the registers allow
  const unsigned* starts = arguments.load_starts + microblock * elements;
  DGWAVE_UNROLL_BY(1)
  for (unsigned element = thread / lanes; element < elements; element += C::layout.team_threads / lanes) {
    const unsigned last = starts[element + 1];
    DGWAVE_UNROLL_BY(1)
    for (unsigned first = thread % lanes; first < values && starts[element] < last; first += each * lanes) {
      Array<Real, each> sum{};
      DGWAVE_UNROLL_BY(1)
      for (unsigned load = starts[element]; load < last; load += at_once) {
        Array<Real, at_once> signals;
        DGWAVE_UNROLL
        for (unsigned k = 0; k < at_once; ++k) {
          signals[k] =
              load + k < last
                  ? reinterpret_cast<const Real*>(arguments.signals)[arguments.load_signals[load + k]]
                  : 0;
        }
        Matrix<Real, each, at_once> found;
        DGWAVE_UNROLL
        for (unsigned k = 0; k < at_once; ++k) {
          const auto* from = reinterpret_cast<const Real*>(
                                 advance(arguments.load_values, load + k, C::layout.element_bytes)) +
                             first;
          DGWAVE_UNROLL
          for (int i = 0; i < each; ++i)
            found[i][k] = signals[k] != 0 && first + i * lanes < values ? from[i * lanes] : 0;
        }
        DGWAVE_UNROLL
        for (int i = 0; i < each; ++i) sum[i] += dot(found[i], signals);
      }
      DGWAVE_UNROLL
      for (int i = 0; i < each; ++i) {
        const unsigned value = first + i * lanes;
        const unsigned runs_before = C::shape.is_hex() ? value / (C::layout.run_bytes / sizeof(Real)) : 0;
        Real* to = reinterpret_cast<Real*>(result + element * C::layout.element_stride +
                                           runs_before * C::plan.padding);
        if (value < values) to[value] += coefficient_of<Real>(arguments) * sum[i];
      }
    }
  }
}

/// `result` has been handed over, and holds the base already if `has_base`.
template <class C>
DGWAVE_INLINE void deliver(const Team<C>& team, const StageArguments& arguments, int microblock, char* result,
                           bool near_load, bool has_base) {
  if constexpr (C::plan.use.memory) {
    relax_microblock<C>(team.thread(), arguments, microblock, result, near_load);
    team.hand_over();
  }
  if (near_load) {
    add_loads<C>(team.thread(), arguments, microblock, result);
    team.hand_over();
  }
  if (has_base) {
    team.store_state(arguments.output, result, microblock);
  } else {
    team.store_sum(arguments.output, arguments.base, result, microblock);
  }
}

}  // namespace dgwave::cuda
