// A GPU as a Device: from a problem to a back end with a tuned, verified and cached kernel.
#pragma once

#include "kernels/device.hpp"

namespace dgwave::cuda {

std::unique_ptr<Device> open_gpu(int index, const DeviceDescription& description);

}  // namespace dgwave::cuda
