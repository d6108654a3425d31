// The stage kernel's entry point. The compiler's options define DGWAVE_SPECIALISATION and DGWAVE_PLAN.
#include "kernels/cuda/device/intrinsics.cuh"

#include "kernels/cuda/device/stage.cuh"

namespace dgwave::cuda {

using Chosen = Config<Specialisation<DGWAVE_SPECIALISATION>, Plan{DGWAVE_PLAN}>;

extern "C" __global__ void __launch_bounds__(Chosen::layout.threads, Chosen::plan.blocks)
    dgwave_stage(const __grid_constant__ StageArguments arguments) {
  in_turn(Chosen::plan.use.beside && arguments.beside, [&]() DGWAVE_LAMBDA { run_stage<Chosen>(arguments); });
}

}  // namespace dgwave::cuda
