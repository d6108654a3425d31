// A problem's cubature elements on the current GPU.
#pragma once

#include <optional>

#include "kernels/cubature/batches.hpp"
#include "kernels/cuda/device/arguments.hpp"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/backend.hpp"

namespace dgwave::cuda {

class CudaCubature {
 public:
  CudaCubature(const Problem& problem, std::size_t multiprocessors);

  /// Sets the kernels of one kind: the image of cubature_program for `plan`.
  void use(const CubaturePlan& plan, const std::string& image, bool start_early);

  [[nodiscard]] const CubatureBatches& batches() const { return host_; }
  void set_loads(const Loads& loads);

  /// Of `ordinary`, the same stage's arguments for the other elements, it takes the states and the loads.
  void apply(const Stage& stage, const StageArguments& ordinary, const std::vector<DeviceArray>& memories,
             bool beside) const;

  [[nodiscard]] std::size_t energy_blocks() const;
  /// Writes that many sums.
  void sum_energy(const char* state, double* partial_sums) const;

 private:
  struct Kernels {
    std::optional<Kernel> stage, energy;
    CubatureArguments arguments{};
    std::size_t blocks = 0;
    DeviceArray scratch;
  };

  const Problem& problem_;
  std::size_t multiprocessors_;
  CubatureBatches host_;
  DeviceArray batches_, elements_, links_, loads_, data_, matrices_, nodes_above_, nodes_of_slots_;

  std::array<Kernels, cubature_kinds> kernels_;
};

}  // namespace dgwave::cuda
