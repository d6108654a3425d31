#include "kernels/host_seams.hpp"

#include <array>

#include "kernels/cpu/subnormals.hpp"
#include "kernels/cpu/threads.hpp"

namespace dgwave {

template <class Real>
HostSeams<Real>::HostSeams(const Problem& problem, const CubatureBatches& batches,
                           const HostStates<Real>& states)
    : problem_(problem),
      states_(states),
      samples_(problem.seams.watched.size() * seam_samples * problem.op.trace_values()),
      jumps_(problem.seams.edges.size() * problem.op.trace_values()),
      lent_(strands_of(problem, problem.seams.lent, batches, states.lanes())),
      borrowed_(strands_of(problem, problem.seams.borrowed, batches, states.lanes())) {}

template <class Real>
void HostSeams<Real>::stitch(const Stitch& stitch, HostSeams* coarser) {
  const Seams& seams = problem_.seams;
  const std::size_t size = problem_.op.trace_values();
  const std::size_t jumps = stitch.jump_state < 0 ? 0 : seams.coarser_edges.size() / 2;
  const std::size_t watched = stitch.watched_state < 0 ? 0 : seams.watched.size();
  const std::size_t ghosts = stitch.ghost_state < 0 ? 0 : seams.ghosts;
  const std::size_t edges = stitch.ghost_state < 0 ? 0 : seams.edges.size();
  std::array<Real, seam_samples> gains{}, weights{};
  std::copy(stitch.gains.begin(), stitch.gains.end(), gains.begin());
  std::copy(stitch.weights.begin(), stitch.weights.end(), weights.begin());
  cpu::on_threads(cpu::threads_if((jumps + watched + ghosts + edges) * size > 5000), [&] {
    [[maybe_unused]] const cpu::FlushSubnormals flush;
    std::array<Real, 9 * simplex_nodes(2, max_order)> trace;
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < jumps; ++face) {
      Real* jump = &coarser->jumps_[face * size];
      states_.copy_trace(stitch.jump_state, seams.coarser_edges[2 * face], trace.data());
      states_.copy_trace(stitch.jump_state, seams.coarser_edges[2 * face + 1], jump);
      for (std::size_t i = 0; i < size; ++i) jump[i] -= trace[i];
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < edges; ++face) {
      states_.copy_trace(stitch.ghost_state, seams.edges[face], trace.data());
      const Real* jump = &jumps_[face * size];
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) trace[i] += jump[i];
      states_.fill_ghost(stitch.ghost_state, problem_.first_seam_ghost() + ghosts + face, trace.data());
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < watched; ++face) {
      states_.copy_trace(stitch.watched_state, seams.watched[face], trace.data());
      Real* samples = &samples_[face * seam_samples * size];
      if (stitch.first) std::fill_n(samples, seam_samples * size, 0);
      for (const Real gain : gains) {
#pragma omp simd
        for (std::size_t i = 0; i < size; ++i) samples[i] += gain * trace[i];
        samples += size;
      }
    }
#pragma omp for schedule(static) nowait
    for (std::size_t face = 0; face < ghosts; ++face) {
      const Real* samples = &coarser->samples_[face * seam_samples * size];
#pragma omp simd
      for (std::size_t i = 0; i < size; ++i) {
        Real sum = 0;
#pragma GCC unroll 5
        for (int k = 0; k < seam_samples; ++k) sum += weights[k] * samples[k * size + i];
        trace[i] = sum;
      }
      states_.fill_ghost(stitch.ghost_state, problem_.first_seam_ghost() + face, trace.data());
    }
  });
}

template <class Real>
Real* HostSeams<Real>::array_of(Strand::Array array, int state) const {
  if (array == Strand::Array::walls) return states_.walls(state);
  return array == Strand::Array::fields ? states_.fields(state) : states_.cubature(state);
}

template <class Real>
void HostSeams<Real>::hand_back(int state, const HostSeams& coarser) const {
  const std::size_t team = cpu::threads_if(lent_.size() * problem_.op.element_values() > 10000);
  cpu::share_out(lent_.size(), team, [&](std::size_t number) {
    const Strand& strand = lent_[number];
    const Real* from = array_of(strand.array, state) + strand.first;
    Real* to = coarser.array_of(strand.array, state) + coarser.borrowed_[number].first;
    for (std::size_t i = 0; i < strand.count; ++i) to[i * strand.stride] = from[i * strand.stride];
  });
}

template class HostSeams<float>;
template class HostSeams<double>;

}  // namespace dgwave
