// Puts compiled kernels through a trial, on the current GPU.
#pragma once

#include "core/error.hpp"
#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/verify/trial.hpp"

namespace dgwave::cuda {

struct CubatureKernel {
  CubaturePlan plan;
  std::string image;
};
using CubatureKernels = std::vector<CubatureKernel>;

class GpuTrial {
 public:
  /// One multiprocessor takes it all, or every block would have one team with one microblock.
  GpuTrial(const Trial& trial, const std::string& observers)
      : trial_(trial), backend_(trial.problem(), 1, observers) {}

  double error_of(const Plan& plan, const std::string& image, const CubatureKernels& cubature = {}) {
    backend_.use(plan, image);
    for (const CubatureKernel& kernel : cubature) {
      // A trial has few batches, and each leaves something to the next on its block.
      CubaturePlan alone = kernel.plan;
      alone.blocks = 1;
      backend_.use(alone, kernel.image);
    }
    return trial_.error_of(backend_);
  }

  void require_pass(const Plan& plan, const std::string& image) {
    const double error = error_of(plan, image);
    if (error > trial_.tolerance()) fail("it differs from the reference by {:.1e}", error);
  }

 private:
  const Trial& trial_;
  CudaBackend backend_;
};

}  // namespace dgwave::cuda
