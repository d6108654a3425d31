// A problem with several levels, as one back end of a device for each.
#pragma once

#include "kernels/device.hpp"

namespace dgwave {

/// As Device::prepare, for any number of levels. `exchanges` has one for each, if the problem has a halo.
Prepared prepare_levels(const Device& device, const Problem& problem, const Tuning& tuning,
                        std::span<Exchange* const> exchanges = {});

}  // namespace dgwave
