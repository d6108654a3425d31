// One level's seams on the current GPU.
#pragma once

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/levels/strands.hpp"

namespace dgwave::cuda {

class CudaSeams {
 public:
  /// `observers` is the image of observer_program.
  CudaSeams(const Problem& problem, const CubatureBatches& batches, const std::string& observers);

  void start_early() { stitch_kernel_.start_early(); }
  /// `coarser` is null if the level has lent nothing.
  void stitch(const Stitch& stitch, const std::vector<DeviceArray>& states, const CudaSeams* coarser) const;
  void hand_back(const StateArrays& from, const CudaSeams& coarser, const StateArrays& to) const;

 private:
  const Problem& problem_;
  DeviceArray watched_, edges_, coarser_edges_, samples_, jumps_, face_nodes_, lent_, borrowed_;
  Kernel stitch_kernel_, strand_kernel_;
};

}  // namespace dgwave::cuda
