#include "kernels/tuning/cubature_planner.hpp"

#include <algorithm>

#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {

CubaturePlan plan_cubature(const Shape& shape, PointCounts counts, CubatureKind kind, bool layered,
                           Family family, const DeviceDescription& device) {
  const bool curved = kind == CubatureKind::curved;
  const auto bytes_with = [&](int fused) {
    return stage_layout(shape, counts, kind, layered, fused).slots * batch_lanes * shape.real_bytes;
  };
  // One gather for two terms pays while two blocks fit.
  const int fused = kind == CubatureKind::layer &&
                            2 * (bytes_with(2) + device.shared_reserved) <= device.shared_per_multiprocessor
                        ? 2
                        : 1;
  const int bytes = bytes_with(fused);
  CubaturePlan plan{kind, layered, family == Family::tensor ? newest_instructions(device) : 70,
                    0,    0,       bytes <= device.shared_per_block,
                    fused};
  plan.warps = 2 * bytes > device.shared_per_multiprocessor
                   ? 8
                   : std::clamp(divide_up(counts.points, product_rows) + 1, 2, 8);

  // A thread holds four sums of each channel, and about as much again to finish them.
  const int channels = curved ? 2 * shape.fields - shape.fed_fields : shape.fields;
  const int registers = std::clamp(56 + 2 * channels * shape.real_bytes, 128, 255);
  const int threads = plan.warps * warp_size;
  const int by_memory = plan.in_shared
                            ? device.shared_per_multiprocessor /
                                  round_up(bytes + device.shared_reserved, device.shared_granularity)
                            : 1;
  plan.blocks =
      std::max(1, std::min({by_memory, device.registers_per_multiprocessor / (registers * threads),
                            device.threads_per_multiprocessor / threads, device.blocks_per_multiprocessor}));
  return plan;
}

}  // namespace dgwave::cuda
