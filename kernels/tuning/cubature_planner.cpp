#include "kernels/tuning/cubature_planner.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstdio>

#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {

CubaturePlan plan_cubature(const Shape& shape, PointCounts counts, CubatureKind kind, bool layered, Family family,
                           const DeviceDescription& device) {
  const bool curved = kind == CubatureKind::curved;
  int bytes = stage_layout(shape, counts, kind, layered).slots * batch_lanes * shape.real_bytes;
  CubaturePlan plan{kind, layered, family == Family::tensor ? newest_instructions(device) : 70, 0, 0,
                    bytes <= device.shared_per_block};
  plan.warps = std::clamp(divide_up(counts.points, product_rows) + (curved ? 1 : 0), 2, 8);

  // A thread holds four sums of each channel, and about as much again to finish them.
  const int channels = curved ? 2 * shape.fields - shape.fed_fields : shape.fields;
  int registers = std::min(255, 56 + 2 * channels * shape.real_bytes);
  if (const char* e = std::getenv("XPLAN")) std::sscanf(e, "%d,%d,%d,%d", &plan.instructions, &plan.warps, &registers, &plan.fused);
  if (kind != CubatureKind::layer) plan.fused = 1;
  bytes = stage_layout(shape, counts, kind, layered, plan.fused).slots * batch_lanes * shape.real_bytes;
  const int threads = plan.warps * warp_size;
  const int by_memory =
      plan.in_shared ? device.shared_per_multiprocessor / round_up(bytes + device.shared_reserved, device.shared_granularity)
                     : 1;
  plan.blocks = std::max(1, std::min({by_memory, device.registers_per_multiprocessor / (registers * threads),
                                      device.threads_per_multiprocessor / threads, device.blocks_per_multiprocessor}));
  return plan;
}

}  // namespace dgwave::cuda
