#include "kernels/tuning/cubature_planner.hpp"

#include <algorithm>

#include "kernels/tuning/planner.hpp"

namespace dgwave::cuda {
namespace {

constexpr int most_warps = 8;

/// That a thread needs, roughly.
int registers_of(const Shape& shape, const CubaturePlan& plan, int tiles) {
  // It holds four sums of each channel, and about as much again to finish them.
  const int channels = plan.use.kind == BlockKind::curved ? 2 * shape.fields - shape.fed_fields
                                                          : std::min(plan.fused, 2) * shape.fields;
  const int for_sums = 40 + 2 * channels * shape.real_bytes;
  if (plan.use.kind != BlockKind::graded || tiles == most_warps) return std::clamp(for_sums, 128, 255);
  // With so few sums the faces need more, and a spill costs more than a small block. The steps are those at
  // which a multiprocessor holds 16, 12 and 8 warps.
  const int for_faces = for_sums + 30;
  return for_faces <= 128 ? 128 : for_faces <= 168 ? 168 : 255;
}

}  // namespace

CubaturePlan plan_cubature(const Shape& shape, PointCounts counts, const CubatureUse& use, Family family,
                           const DeviceDescription& device) {
  const bool pml = use.kind == BlockKind::pml;
  CubaturePlan plan{
      use, family == Family::tensor ? newest_instructions(device) : 70, 0, 0, false, pml ? shape.dim : 1};
  const auto blocks_by_memory = [&](const CubaturePlan& of) {
    return device.shared_per_multiprocessor /
           round_up(of.shared_bytes(shape, counts) + device.shared_reserved, device.shared_granularity);
  };
  // One gather for several terms pays while two blocks fit.
  while (plan.fused > 1 && blocks_by_memory(plan) < 2) --plan.fused;
  plan.in_shared = plan.scratch_bytes(shape, counts) <= device.shared_per_block;

  const int tiles = std::clamp(divide_up(pml ? shape.nodes : counts.points, product_rows), 2, most_warps);
  const auto blocks_with = [&](int warps) {
    const int threads = warps * warp_size;
    return std::max(
        1, std::min({plan.in_shared ? blocks_by_memory(plan) : 1,
                     device.registers_per_multiprocessor / (registers_of(shape, plan, tiles) * threads),
                     device.threads_per_multiprocessor / threads, device.blocks_per_multiprocessor}));
  };
  // A warp for each tile of a product, and one more for the faces unless that costs a straight kind a block.
  const bool spare =
      tiles < most_warps && (use.kind == BlockKind::curved || blocks_with(tiles + 1) == blocks_with(tiles));
  plan.warps = blocks_by_memory(plan) < 2 ? most_warps : tiles + (spare ? 1 : 0);
  plan.blocks = blocks_with(plan.warps);
  if (plan.instructions < 80) return plan;

  // Staging is never worth a block, and worth fused terms only in double precision.
  CubaturePlan staged = plan;
  staged.staged = true;
  for (; staged.fused >= (shape.precision == Precision::f64 ? 1 : plan.fused); --staged.fused) {
    if (blocks_by_memory(staged) >= plan.blocks &&
        staged.shared_bytes(shape, counts) <= device.shared_per_block)
      return staged;
  }
  return plan;
}

}  // namespace dgwave::cuda
