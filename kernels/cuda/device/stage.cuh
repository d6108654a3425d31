#pragma once

#include "kernels/cuda/device/fma_stage.cuh"
#include "kernels/cuda/device/tensor_stage.cuh"

namespace dgwave::cuda {

template <class C>
DGWAVE_INLINE void run_stage(const StageArguments& arguments) {
  if constexpr (C::plan.family == Family::tensor) {
    TensorStage<C>(arguments).run();
  } else {
    FmaStage<C>(arguments).run();
  }
}

}  // namespace dgwave::cuda
