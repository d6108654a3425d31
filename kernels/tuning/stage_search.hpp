// The tuner at work on the current GPU.
#pragma once

#include "kernels/device.hpp"
#include "kernels/tuning/cache.hpp"

namespace dgwave::cuda {

/// On such a mesh a stage is bound by latency, and other plans win.
inline bool is_small(const Problem& problem) { return problem.nodes() < 500'000; }

/// The fastest stage that passes its trial; or without `tuning.search` the first, untimed.
CacheEntry search_stage(const Problem& problem, const DeviceDescription& device, const Tuning& tuning,
                        const CacheEntry* earlier = nullptr);

}  // namespace dgwave::cuda
