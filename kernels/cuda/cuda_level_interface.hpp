// One level's level_interface on the current GPU.
#pragma once

#include "kernels/cubature/storage.hpp"
#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/command.hpp"

namespace dgwave::cuda {

class CudaLevelInterface {
 public:
  /// `observers` is the image of observer_program.
  CudaLevelInterface(const Problem& problem, const Storage& storage, const std::string& observers);

  void start_early() { transfer_kernel_.start_early(); }
  /// `coarser` is null if the level has lent nothing.
  void transfer(const LevelTransfer& transfer, const std::vector<DeviceArray>& states,
                const CudaLevelInterface* coarser) const;
  void hand_back(const StateArrays& from, const CudaLevelInterface& coarser, const StateArrays& to) const;

 private:
  const Problem& problem_;
  DeviceArray watched_, edges_, coarser_edges_, samples_, jumps_, face_nodes_, lent_, borrowed_;
  Kernel transfer_kernel_, slice_kernel_;
};

}  // namespace dgwave::cuda
