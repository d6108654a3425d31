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
      samples_(problem.seams.watched.size() * seam_samples * problem.op.trace_values() *
               problem.op.shape.real_bytes),
      face_nodes_(problem.op.matrices.face_nodes),
      lent_(strands_of(problem, problem.seams.lent, batches, 1)),
      borrowed_(strands_of(problem, problem.seams.borrowed, batches, 1)),
      stitch_kernel_(observers, "dgwave_stitch", observer_threads, 0),
      strand_kernel_(observers, "dgwave_strands", observer_threads, 0) {}

void CudaSeams::stitch(const Stitch& stitch, const std::vector<DeviceArray>& states,
                       const CudaSeams* coarser) const {
  const Operator& op = problem_.op;
  StitchArguments arguments{};
  if (stitch.watched_state >= 0) {
    arguments.watched_state = states[stitch.watched_state].data();
    arguments.watched = watched_.data<unsigned>();
    arguments.face_nodes = face_nodes_.data<int>();
    arguments.samples = samples_.data();
    arguments.watched_count = static_cast<unsigned>(problem_.seams.watched.size());
    arguments.first = stitch.first;
    arguments.gains = in_both_precisions(stitch.gains);
  }
  if (stitch.ghost_state >= 0 && coarser != nullptr) {
    arguments.coarser_samples = coarser->samples_.data();
    arguments.ghosts = states[stitch.ghost_state].data() +
                       problem_.first_seam_ghost() * op.element_values() * op.shape.real_bytes;
    arguments.ghost_count = static_cast<unsigned>(problem_.seams.ghosts);
    arguments.weights = in_both_precisions(stitch.weights);
  }
  const std::size_t values = (arguments.watched_count + arguments.ghost_count) * op.trace_values();
  if (values > 0) stitch_kernel_.launch((values - 1) / observer_threads + 1, arguments);
}

void CudaSeams::hand_back(const StateArrays& from, const CudaSeams& coarser, const StateArrays& to) const {
  const auto count = static_cast<int>(lent_.size() / sizeof(Strand));
  strand_kernel_.launch(divide_up(count, observer_threads / warp_size),
                        StrandArguments{from, to, lent_.data<Strand>(), coarser.borrowed_.data<Strand>(),
                                        static_cast<unsigned>(count)});
}

}  // namespace dgwave::cuda
