// A subproblem's media with memory on the current GPU.
#pragma once

#include <optional>

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cuda {

class CudaMemory {
 public:
  /// `observers` is the image of observer_program. It refers to `problem`.
  CudaMemory(const Problem& problem, const std::string& observers);

  void start_early() {
    if (kernel_) kernel_->start_early();
  }
  void set_loads(const Loads& loads);

  /// `states` are the memory's.
  [[nodiscard]] MemoryArguments arguments_for(const Stage& stage,
                                              const std::vector<DeviceArray>& states) const;
  /// To the cubature elements, whose own kernels have been queued.
  void apply(const StageArguments& arguments) const;

 private:
  const Problem& problem_;
  DeviceArray records_, site_rows_, table_, load_starts_, values_, projection_;
  unsigned plain_elements_, first_ = 0, end_ = 0;
  std::optional<Kernel> kernel_;
};

}  // namespace dgwave::cuda
