// Chooses how a GPU steps cubature elements: a pure function of its description.
#pragma once

#include "kernels/cuda/description.hpp"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/cuda/device/layout.hpp"

namespace dgwave::cuda {

inline const char* name_of(Family family) { return family == Family::tensor ? "tensor" : "fma"; }

CubaturePlan plan_cubature(const Shape& shape, PointCounts counts, const CubatureUse& use, Family family,
                           const DeviceDescription& device);

}  // namespace dgwave::cuda
