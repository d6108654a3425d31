// A problem's monitors on the current GPU.
#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/problem/state.hpp"

namespace dgwave::cuda {

class CudaMonitors {
 public:
  /// `observers` is the image of observer_program.
  CudaMonitors(const Problem& problem, const std::string& observers);

  /// One that is not stepped.
  [[nodiscard]] DeviceArray& array(ArrayId id) { return arrays_[static_cast<int>(id)]; }
  void begin(std::size_t records);
  void take(const char* state, const char* phases);
  /// The powers since `begin`, [record][surface].
  std::vector<double> collect();

 private:
  const Problem& problem_;
  const Shape& shape_;
  const Monitors& monitors_;
  std::vector<std::uint32_t> host_runs_;
  std::vector<DeviceArray> arrays_;
  std::array<DeviceArray, 2> elements_;
  DeviceArray peak_weights_, peak_values_, unlit_numbers_, places_, wave_states_, runs_, links_, normals_,
      face_values_, face_nodes_, powers_, grid_elements_, grid_places_, grid_line_, grid_weights_,
      ground_elements_, ground_places_;
  Kernel transform_kernel_, peak_kernel_, grid_kernel_, ground_kernel_, power_kernel_;
  std::size_t count_ = 0;
};

}  // namespace dgwave::cuda
