#include "kernels/cuda/ceilings.hpp"

#include <algorithm>

#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/runtime.hpp"

namespace dgwave::cuda {

Ceilings measure_ceilings(const DeviceDescription& device, Precision precision, int instructions) {
  const auto best_rate = [](double amount, const std::function<void()>& work) {
    double best = 0;
    for (int run = 0; run < 6; ++run) best = std::max(best, amount / time_on_device(work));
    return best;
  };
  const DeviceArray from(std::min<std::size_t>(std::size_t{1} << 30, free_memory() / 4));
  DeviceArray to(from.size());
  Ceilings ceilings{best_rate(2.0 * static_cast<double>(from.size()), [&] { to.copy_from(from); }), 0};

  const bool tensor = instructions >= 80;
  const std::string image = compile(ceiling_program(precision, instructions), device.capability).image;
  const auto flops_of = [&](const char* name, double multiply_adds_a_thread) {
    constexpr int threads = 256;
    constexpr int rounds = 4096;
    const int blocks = 16 * device.multiprocessors;
    const Kernel kernel(image, name, threads, 0);
    return best_rate(2 * multiply_adds_a_thread * rounds * threads * blocks,
                     [&] { kernel.launch(blocks, rounds, to.data()); });
  };
  ceilings.flops_per_second = flops_of("dgwave_spin_fma", 8);
  if (tensor) {
    const double products = precision == Precision::f32 ? 3 : 1;
    const double each = 8.0 * product_rows * batch_lanes * product_depth / warp_size / products;
    ceilings.flops_per_second = std::max(ceilings.flops_per_second, flops_of("dgwave_spin_tensor", each));
  }
  return ceilings;
}

}  // namespace dgwave::cuda
