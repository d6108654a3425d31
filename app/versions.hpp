#pragma once

#include "kernels/device.hpp"

namespace dgwave {

/// Of dgwave, and of all that could change its results.
Facts versions(const Device& device);

}  // namespace dgwave
