#include "kernels/host/host_level_interface.hpp"

#include <array>

#include "kernels/host/subnormals.hpp"
#include "kernels/host/threads.hpp"

namespace dgwave {

template <class Real>
HostLevelInterface<Real>::HostLevelInterface(const Problem& problem, const Storage& storage,
                                             const HostStates<Real>& states)
    : problem_(problem),
      states_(states),
      samples_(problem.level_interface.watched.size() * time_samples * problem.shape().trace_values()),
      jumps_(problem.level_interface.edges.size() * problem.shape().trace_values()),
      lent_(storage.slices_of(problem.level_interface.lent)),
      borrowed_(storage.slices_of(problem.level_interface.borrowed)) {}

template <class Real>
void HostLevelInterface<Real>::transfer(const LevelTransfer& transfer, HostLevelInterface* coarser) {
  const LevelInterface& level_interface = problem_.level_interface;
  const std::size_t size = problem_.shape().trace_values();
  const std::size_t jumps = transfer.jump_state < 0 ? 0 : level_interface.coarser_edges.size() / 3;
  const std::size_t watched = transfer.watched_state < 0 ? 0 : level_interface.watched.size();
  const std::size_t ghosts = transfer.ghost_state < 0 ? 0 : level_interface.ghosts;
  const std::size_t edges = transfer.ghost_state < 0 ? 0 : level_interface.edges.size();
  std::array<Real, time_samples> gains{}, weights{};
  std::copy(transfer.gains.begin(), transfer.gains.end(), gains.begin());
  std::copy(transfer.weights.begin(), transfer.weights.end(), weights.begin());
  cpu::on_threads(cpu::threads_if((jumps + watched + ghosts + edges) * size > 5000), [&] {
    [[maybe_unused]] const cpu::FlushSubnormals flush;
    std::array<Real, max_trace_values> trace;
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < jumps; ++face) {
      Real* jump = &coarser->jumps_[face * size];
      const std::uint32_t* edge = &level_interface.coarser_edges[3 * face];
      states_.copy_trace(transfer.jump_state, edge[0], jump);
      states_.copy_trace(transfer.jump_state, edge[1], trace.data());
      const Shape& shape = problem_.shape();
      for (int node = 0; node < shape.face_nodes; ++node) {
        const int beyond = turned_node(node, edge[2], shape.order);
        for (int i = 0; i < shape.fields; ++i, ++jump) *jump = trace[beyond * shape.fields + i] - *jump;
      }
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < edges; ++face) {
      states_.copy_trace(transfer.ghost_state, level_interface.edges[face], trace.data());
      const Real* jump = &jumps_[face * size];
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) trace[i] += jump[i];
      states_.fill_ghost(transfer.ghost_state, problem_.first_level_ghost() + ghosts + face, trace.data());
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < watched; ++face) {
      states_.copy_trace(transfer.watched_state, level_interface.watched[face], trace.data());
      Real* samples = &samples_[face * time_samples * size];
      if (transfer.first) std::fill_n(samples, time_samples * size, 0);
      for (const Real gain : gains) {
#pragma omp simd
        for (std::size_t i = 0; i < size; ++i) samples[i] += gain * trace[i];
        samples += size;
      }
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < ghosts; ++face) {
      const Real* samples = &coarser->samples_[face * time_samples * size];
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) {
        Real sum = 0;
#pragma GCC unroll 5
        for (int k = 0; k < time_samples; ++k) sum += weights[k] * samples[k * size + i];
        trace[i] = sum;
      }
      states_.fill_ghost(transfer.ghost_state, problem_.first_level_ghost() + face, trace.data());
    }
  });
}

template <class Real>
void HostLevelInterface<Real>::hand_back(int state, const HostLevelInterface& coarser) const {
  const std::size_t team = cpu::threads_if(lent_.size() * problem_.shape().element_values() > 10000);
  cpu::share_out(lent_.size(), team, [&](std::size_t number) {
    const Slice& slice = lent_[number];
    const Real* from = states_.array(ArrayId(slice.array), state) + slice.first;
    Real* to = coarser.states_.array(ArrayId(slice.array), state) + coarser.borrowed_[number].first;
    for (std::size_t i = 0; i < slice.count; ++i) to[i * slice.stride] = from[i * slice.stride];
  });
}

template class HostLevelInterface<float>;
template class HostLevelInterface<double>;

}  // namespace dgwave
