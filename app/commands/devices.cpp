#include "app/commands/commands.hpp"
#include "app/console.hpp"
#include "app/json.hpp"
#include "core/error.hpp"
#include "kernels/device.hpp"
#include "kernels/tuning/planner.hpp"

namespace dgwave {

int devices_command(bool json) {
  const GpuInventory inventory = find_gpus();
  Json devices = Json::array();
  for (const cuda::DeviceDescription& gpu : inventory.gpus) {
    devices.push_back({{"device", fmt::format("cuda:{} ({})", devices.size(), gpu.name)},
                       {"compute_capability", gpu.capability / 10.0},
                       {"memory_bytes", gpu.memory},
                       {"multiprocessors", gpu.multiprocessors},
                       {"warp_size", gpu.warp_size},
                       {"threads_per_block", gpu.threads_per_block},
                       {"threads_per_multiprocessor", gpu.threads_per_multiprocessor},
                       {"blocks_per_multiprocessor", gpu.blocks_per_multiprocessor},
                       {"registers_per_multiprocessor", gpu.registers_per_multiprocessor},
                       {"shared_memory_banks", gpu.banks},
                       {"shared_bytes_per_block", gpu.shared_per_block},
                       {"shared_bytes_per_multiprocessor", gpu.shared_per_multiprocessor},
                       {"shared_bytes_reserved", gpu.shared_reserved},
                       {"shared_bytes_granularity", gpu.shared_granularity},
                       {"tensor_cores_for_double", has_tensor_cores(gpu, Precision::f64)},
                       {"tensor_cores_for_single", has_tensor_cores(gpu, Precision::f32)}});
  }
  for (const char* host : {"cpu", "reference"})
    devices.push_back({{"device", open_device(host, print_line)->name()}});
  if (json) {
    print_line(json_text(devices));
    return exit_done;
  }
  if (inventory.gpus.empty()) print_line(fmt::format("No GPU: {}.", inventory.absence));
  for (const Json& device : devices) {
    for (const auto& entry : device.items()) {
      std::string label = entry.key();
      std::replace(label.begin(), label.end(), '_', ' ');
      print_line(label == "device" ? entry.value().get<std::string>()
                                   : fmt::format("  {:<34}{}", label, entry.value().dump()));
    }
  }
  return exit_done;
}

}  // namespace dgwave
