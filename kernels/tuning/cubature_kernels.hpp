// The kernels for curved, graded and PML elements on the current GPU. They are planned and verified, not
// timed.
#pragma once

#include "kernels/device.hpp"
#include "kernels/tuning/cache.hpp"
#include "kernels/tuning/gpu_trial.hpp"

namespace dgwave::cuda {

/// One for each kind that the problem has, of the first family that passes beside `entry`, which is `key`'s.
CubatureKernels verified_cubature(const Problem& problem, const CacheKey& key, const CacheEntry& entry,
                                  const Tuning& tuning);

/// Of each family. `observers` is the image of observer_program.
std::vector<Verdict> verify_cubature(const Trial& trial, const DeviceDescription& device,
                                     const std::string& observers);

}  // namespace dgwave::cuda
