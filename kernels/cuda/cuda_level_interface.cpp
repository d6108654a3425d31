#include "kernels/cuda/cuda_level_interface.hpp"

namespace dgwave::cuda {
namespace {

SampleFactors in_both_precisions(const std::array<double, time_samples>& values) {
  SampleFactors factors{};
  for (int k = 0; k < time_samples; ++k) {
    factors.f64[k] = values[k];
    factors.f32[k] = static_cast<float>(values[k]);
  }
  return factors;
}

}  // namespace

CudaLevelInterface::CudaLevelInterface(const Problem& problem, const Storage& storage,
                                       const std::string& observers)
    : problem_(problem),
      watched_(problem.level_interface.watched),
      edges_(problem.level_interface.edges),
      coarser_edges_(problem.level_interface.coarser_edges),
      samples_(problem.level_interface.watched.size() * time_samples * problem.shape().trace_values() *
               problem.shape().real_bytes),
      jumps_(problem.level_interface.edges.size() * problem.shape().trace_values() *
             problem.shape().real_bytes),
      face_nodes_(problem.type().matrices.face_nodes),
      lent_(storage.slices_of(problem.level_interface.lent)),
      borrowed_(storage.slices_of(problem.level_interface.borrowed)),
      transfer_kernel_(observers, "dgwave_level_transfer", observer_threads, 0),
      slice_kernel_(observers, "dgwave_slices", observer_threads, 0) {}

void CudaLevelInterface::transfer(const LevelTransfer& transfer, const std::vector<DeviceArray>& states,
                                  const CudaLevelInterface* coarser) const {
  const LevelInterface& level_interface = problem_.level_interface;
  const auto state = [&](int number) { return number < 0 ? nullptr : states[number].data(); };
  const auto count = [](int number, std::size_t faces) {
    return static_cast<unsigned>(number < 0 ? 0 : faces);
  };
  const LevelTransferArguments arguments{face_nodes_.data<int>(),
                                         coarser_edges_.data<unsigned>(),
                                         watched_.data<unsigned>(),
                                         edges_.data<unsigned>(),
                                         state(transfer.jump_state),
                                         state(transfer.watched_state),
                                         state(transfer.ghost_state),
                                         samples_.data(),
                                         coarser != nullptr ? coarser->samples_.data() : nullptr,
                                         jumps_.data(),
                                         coarser != nullptr ? coarser->jumps_.data() : nullptr,
                                         count(transfer.jump_state, level_interface.coarser_edges.size() / 3),
                                         count(transfer.watched_state, level_interface.watched.size()),
                                         count(transfer.ghost_state, level_interface.ghosts),
                                         count(transfer.ghost_state, level_interface.edges.size()),
                                         static_cast<unsigned>(problem_.first_level_ghost()),
                                         transfer.first,
                                         transfer.beside_stage,
                                         in_both_precisions(transfer.gains),
                                         in_both_precisions(transfer.weights)};
  const std::size_t values =
      problem_.shape().trace_values() *
      (arguments.jump_count + arguments.watched_count + arguments.ghost_count + arguments.edge_count);
  if (values > 0) transfer_kernel_.launch(observer_blocks(values), arguments);
}

void CudaLevelInterface::hand_back(const StateArrays& from, const CudaLevelInterface& coarser,
                                   const StateArrays& to) const {
  const auto count = static_cast<int>(lent_.size() / sizeof(Slice));
  slice_kernel_.launch(divide_up(count, observer_threads / warp_size),
                       SliceArguments{from, to, lent_.data<Slice>(), coarser.borrowed_.data<Slice>(),
                                      static_cast<unsigned>(count)});
}

}  // namespace dgwave::cuda
