// A subproblem's interfaces on the current GPU. Copy engines carry the messages out, and straight into the
// ghosts, on the second stream and beside the interior's stage. Each crosses the bus by itself, so that the
// network carries another meanwhile.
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
  void send(char* fields, int state, bool beside);
  [[nodiscard]] SubproblemBackend::MessageBuffers messages() const;
  void await(std::size_t message) const { messages_[message].ready.wait(); }
  void take(std::size_t message) const;
  void receive() const;

 private:
  /// Its places in the buffers, in bytes.
  struct MessagePlace {
    std::size_t sent, sent_bytes, received, received_bytes;
    std::size_t first_ghost;  // an element
    Event ready{};
  };

  void place_messages(std::span<const Interface> interfaces, bool gpu_messages);

  const Problem& problem_;
  DeviceArray maps_;
  DeviceArray starts_, terms_, interfaces_, targets_, face_nodes_;
  /// Those sent, then those received. Unless MPI takes the GPU's memory, the device has only those sent.
  DeviceArray device_buffer_;
  PinnedMemory host_buffer_;
  std::vector<MessagePlace> messages_;
  char* fields_ = nullptr;  // that were last sent
  Event packed_, received_;
  Kernel send_kernel_;
};

}  // namespace dgwave::cuda
