// A subproblem's interfaces on the current GPU.
#pragma once

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cuda {

class CudaHalo {
 public:
  /// Of a subproblem of the same rank: where the ghosts that stand for this one's faces start, and their
  /// stride in bytes.
  struct Ghosts {
    Array<char*, max_states> first;
    unsigned stride;
  };

  /// `observers` is the image of observer_program. `across` is by interface, for those within the rank.
  CudaHalo(const Problem& problem, const std::vector<Ghosts>& across, bool gpu_messages,
           const std::string& observers);

  void start_early() { send_kernel_.start_early(); }
  void send(const char* fields, int state);
  [[nodiscard]] SubproblemBackend::MessageBuffers messages() const;
  void receive(char* fields) const;

 private:
  const Problem& problem_;
  DeviceArray maps_;
  DeviceArray starts_, terms_, interfaces_, targets_, face_nodes_;
  /// Those sent, then those received: in one of the two, as MPI can take them.
  DeviceArray device_messages_;
  PinnedMemory host_messages_;
  SubproblemBackend::MessageBuffers buffers_{};
  unsigned received_;
  Event sent_;
  Kernel send_kernel_, receive_kernel_;
};

}  // namespace dgwave::cuda
