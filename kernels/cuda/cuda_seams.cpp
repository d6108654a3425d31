#include "kernels/cuda/cuda_seams.hpp"

namespace dgwave::cuda {
namespace {

SeamFactors in_both_precisions(const std::array<double, seam_samples>& values) {
  SeamFactors factors{};
  for (int k = 0; k < seam_samples; ++k) {
    factors.f64[k] = values[k];
    factors.f32[k] = static_cast<float>(values[k]);
  }
  return factors;
}

}  // namespace

CudaSeams::CudaSeams(const Problem& problem, const CubatureBatches& batches, const std::string& observers)
    : problem_(problem),
      watched_(problem.seams.watched),
      edges_(problem.seams.edges),
      coarser_edges_(problem.seams.coarser_edges),
      samples_(problem.seams.watched.size() * seam_samples * problem.op.trace_values() *
               problem.op.shape.real_bytes),
      jumps_(problem.seams.edges.size() * problem.op.trace_values() * problem.op.shape.real_bytes),
      face_nodes_(problem.op.matrices.face_nodes),
      lent_(strands_of(problem, problem.seams.lent, batches, 1)),
      borrowed_(strands_of(problem, problem.seams.borrowed, batches, 1)),
      stitch_kernel_(observers, "dgwave_stitch", observer_threads, 0),
      strand_kernel_(observers, "dgwave_strands", observer_threads, 0) {}

void CudaSeams::stitch(const Stitch& stitch, const std::vector<DeviceArray>& states,
                       const CudaSeams* coarser) const {
  const Seams& seams = problem_.seams;
  const auto state = [&](int number) { return number < 0 ? nullptr : states[number].data(); };
  const auto count = [](int number, std::size_t faces) {
    return static_cast<unsigned>(number < 0 ? 0 : faces);
  };
  const StitchArguments arguments{face_nodes_.data<int>(),
                                  coarser_edges_.data<unsigned>(),
                                  watched_.data<unsigned>(),
                                  edges_.data<unsigned>(),
                                  state(stitch.jump_state),
                                  state(stitch.watched_state),
                                  state(stitch.ghost_state),
                                  samples_.data(),
                                  coarser != nullptr ? coarser->samples_.data() : nullptr,
                                  jumps_.data(),
                                  coarser != nullptr ? coarser->jumps_.data() : nullptr,
                                  count(stitch.jump_state, seams.coarser_edges.size() / 2),
                                  count(stitch.watched_state, seams.watched.size()),
                                  count(stitch.ghost_state, seams.ghosts),
                                  count(stitch.ghost_state, seams.edges.size()),
                                  static_cast<unsigned>(problem_.first_seam_ghost()),
                                  stitch.first,
                                  stitch.beside_stage,
                                  in_both_precisions(stitch.gains),
                                  in_both_precisions(stitch.weights)};
  const std::size_t values = problem_.op.trace_values() * (arguments.jump_count + arguments.watched_count +
                                                           arguments.ghost_count + arguments.edge_count);
  if (values > 0) stitch_kernel_.launch(observer_blocks(values), arguments);
}

void CudaSeams::hand_back(const StateArrays& from, const CudaSeams& coarser, const StateArrays& to) const {
  const auto count = static_cast<int>(lent_.size() / sizeof(Strand));
  strand_kernel_.launch(divide_up(count, observer_threads / warp_size),
                        StrandArguments{from, to, lent_.data<Strand>(), coarser.borrowed_.data<Strand>(),
                                        static_cast<unsigned>(count)});
}

}  // namespace dgwave::cuda
