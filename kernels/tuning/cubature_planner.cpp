#include "kernels/tuning/cubature_planner.hpp"

#include <algorithm>

#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {

CubaturePlan plan_cubature(const Shape& shape, PointCounts counts, const CubatureUse& use, Family family,
                           const DeviceDescription& device) {
  const bool layer = use.kind == CubatureKind::layer;
  CubaturePlan plan{
      use, family == Family::tensor ? newest_instructions(device) : 70, 0, 0, false, layer ? shape.dim : 1};
  const auto blocks_by_memory = [&] {
    return device.shared_per_multiprocessor /
           round_up(plan.scratch_bytes(shape, counts) + device.shared_reserved, device.shared_granularity);
  };
  // One gather for several terms pays while two blocks fit.
  while (plan.fused > 1 && blocks_by_memory() < 2) --plan.fused;
  plan.in_shared = plan.scratch_bytes(shape, counts) <= device.shared_per_block;

  // A thread holds four sums of each channel, and about as much again to finish them.
  const int channels = use.kind == CubatureKind::curved ? 2 * shape.fields - shape.fed_fields
                                                        : std::min(plan.fused, 2) * shape.fields;
  const int registers = std::clamp(40 + 2 * channels * shape.real_bytes, 128, 255);
  const auto blocks_with = [&](int warps) {
    const int threads = warps * warp_size;
    return std::max(
        1, std::min({plan.in_shared ? blocks_by_memory() : 1,
                     device.registers_per_multiprocessor / (registers * threads),
                     device.threads_per_multiprocessor / threads, device.blocks_per_multiprocessor}));
  };
  // A warp for each tile of a product, and one more for the faces unless that costs a straight kind a block.
  const int tiles = std::clamp(divide_up(layer ? shape.nodes : counts.points, product_rows), 2, 8);
  const bool spare =
      tiles < 8 && (use.kind == CubatureKind::curved || blocks_with(tiles + 1) == blocks_with(tiles));
  plan.warps = blocks_by_memory() < 2 ? 8 : tiles + (spare ? 1 : 0);
  plan.blocks = blocks_with(plan.warps);
  return plan;
}

}  // namespace dgwave::cuda
