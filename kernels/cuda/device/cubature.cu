// The entry points for one kind of cubature element. The compiler's options define DGWAVE_SPECIALISATION,
// DGWAVE_COUNTS and DGWAVE_PLAN.
#include "kernels/cuda/device/intrinsics.cuh"

#include "kernels/cuda/device/cubature.cuh"

namespace dgwave::cuda {

constexpr CubaturePlan plan{DGWAVE_PLAN};
using Chosen = BlockTeam<Specialisation<DGWAVE_SPECIALISATION>, PointCounts{DGWAVE_COUNTS}, plan>;

extern "C" __global__ void __launch_bounds__(plan.warps* warp_size, plan.blocks)
    dgwave_cubature(const __grid_constant__ CubatureArguments arguments) {
  in_turn(arguments.beside, [&]() DGWAVE_LAMBDA { Chosen(arguments).run(); });
}

extern "C" __global__ void __launch_bounds__(plan.warps* warp_size)
    dgwave_cubature_energy(const __grid_constant__ CubatureArguments arguments) {
  if constexpr (plan.use.kind != BlockKind::pml) Chosen(arguments).sum_energy();
}

}  // namespace dgwave::cuda
