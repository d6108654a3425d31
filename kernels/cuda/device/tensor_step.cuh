#pragma once

#include "kernels/physics/array.hpp"

namespace dgwave::cuda {

/// A warp-wide product of 16 x 4 by 4 x 8 in full precision, with the lanes' parts as in intrinsics.cuh.
template <int Instructions, class Real>
DGWAVE_INLINE void tensor_step(Real& c0, Real& c1, Real& c2, Real& c3, Real top, Real bottom, Real b) {
  if constexpr (sizeof(Real) == 4) {
    // Single precision from three TF32 products: high x low + low x high + high x high.
    const float high_top = leading_bits(top);
    const float high_bottom = leading_bits(bottom);
    const float high = leading_bits(b);
    mma_16x8x8(c0, c1, c2, c3, high_top, high_bottom, b - high, top - high_top, bottom - high_bottom, high);
    mma_16x8x4(c0, c1, c2, c3, high_top, high_bottom, high);
  } else if constexpr (Instructions >= 90) {
    mma_16x8x4(c0, c1, c2, c3, top, bottom, b);
  } else {
    mma_8x8x4(c0, c1, top, b);
    mma_8x8x4(c2, c3, bottom, b);
  }
}

}  // namespace dgwave::cuda
