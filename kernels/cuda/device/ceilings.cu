// Arithmetic on registers alone, to measure a device's ceiling. The compiler's options define DGWAVE_REAL
// and DGWAVE_INSTRUCTIONS. Each thread does 8 multiply-adds a round, or takes part in 8 16x8x4 products.
#include "kernels/cuda/device/intrinsics.cuh"

namespace dgwave::cuda {

template <bool Tensor, class Real>
DGWAVE_INLINE void spin(int rounds, Real* sink) {
  const Real a = Real(0.37) + Real(0.001) * static_cast<Real>(thread_index());
  const Real b = Real(0.99) - a;
  Matrix<Real, 8, 4> sums;
  DGWAVE_UNROLL
  for (int i = 0; i < 32; ++i) sums[i / 4][i % 4] = a * static_cast<Real>(i);
  DGWAVE_UNROLL_BY(8)
  for (int round = 0; round < rounds; ++round) {
    DGWAVE_UNROLL
    for (int i = 0; i < 8; ++i) {
      Array<Real, 4>& c = sums[i];
      if constexpr (!Tensor) {
        c[0] = c[0] * a + b;
      } else if constexpr (DGWAVE_INSTRUCTIONS >= 90 || (DGWAVE_INSTRUCTIONS == 80 && sizeof(Real) == 4)) {
        mma_16x8x4(c[0], c[1], c[2], c[3], a, b, a);
      } else if constexpr (DGWAVE_INSTRUCTIONS == 80) {
        mma_8x8x4(c[0], c[1], a, a);
        mma_8x8x4(c[2], c[3], b, a);
      }
    }
  }
  Real total = 0;
  DGWAVE_UNROLL
  for (int i = 0; i < 8; ++i) total += dot(sums[i], sums[i]);
  if (total < 0) *sink = total;
}

extern "C" __global__ void dgwave_spin_fma(int rounds, DGWAVE_REAL* sink) { spin<false>(rounds, sink); }
extern "C" __global__ void dgwave_spin_tensor(int rounds, DGWAVE_REAL* sink) { spin<true>(rounds, sink); }

}  // namespace dgwave::cuda
