// How fast the current GPU copies and multiplies.
#pragma once

#include "kernels/ceilings.hpp"
#include "kernels/cuda/description.hpp"
#include "kernels/problem/shape.hpp"

namespace dgwave::cuda {

/// `instructions` are as in a Plan: from 80 on, the tensor cores are tried too.
Ceilings measure_ceilings(const DeviceDescription& device, Precision precision, int instructions);

}  // namespace dgwave::cuda
