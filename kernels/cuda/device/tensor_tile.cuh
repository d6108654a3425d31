// Which part of a microblock's matrix products a thread owns, and the instruction that adds one step to it. A
// thread accumulates two elements at `columns` output nodes; `place` is an element's row in the whole
// product.
#pragma once

#include "kernels/cuda/device/config.cuh"
#include "kernels/cuda/device/tensor_step.cuh"

namespace dgwave::cuda {

/// Elements are the 16 rows of a warp-wide product. Operator columns are stored in the order
/// 0 4 1 5 2 6 3 7, so that lane t gets the results for nodes t, t + 4, ...
template <class C>
class TensorTile {
  using Real = typename C::Real;
  static constexpr int tiles = C::layout.columns / 2;

 public:
  using Accumulator = Matrix<Real, 2, C::layout.columns>;
  using Operand = Array<Real, tiles>;

  DGWAVE_INLINE explicit TensorTile(unsigned thread)
      : lane_(thread % warp_size),
        slice_(thread / warp_size % C::plan.slices),
        first_(thread / warp_size / C::plan.slices * tensor_rows + lane_ / 4) {}

  [[nodiscard]] DGWAVE_INLINE unsigned place(int row) const { return first_ + 8 * row; }
  [[nodiscard]] DGWAVE_INLINE unsigned element(int row) const {
    return element_of_row(first_, C::layout.spread) + element_of_row(8 * row, C::layout.spread);
  }
  [[nodiscard]] DGWAVE_INLINE unsigned input(int step) const { return tensor_depth * step + lane_ % 4; }
  [[nodiscard]] DGWAVE_INLINE unsigned output(int column) const {
    return slice_ * tiles * tensor_columns + 4 * column + lane_ % 4;
  }

  /// The operators are [step][slice][tile][lane].
  [[nodiscard]] DGWAVE_INLINE Operand operand(const char* operators, int step) const {
    const Real* mine = reinterpret_cast<const Real*>(operators) + (slice_ * tiles * warp_size + lane_);
    Operand operand;
    DGWAVE_UNROLL
    for (int j = 0; j < tiles; ++j) operand[j] = mine[(step * C::plan.slices * tiles + j) * warp_size];
    return operand;
  }

  static DGWAVE_INLINE void accumulate(Accumulator& sum, const Array<Real, 2>& a, const Operand& b) {
    DGWAVE_UNROLL
    for (int j = 0; j < tiles; ++j) {
      tensor_step<C::plan.instructions>(sum[0][2 * j], sum[0][2 * j + 1], sum[1][2 * j], sum[1][2 * j + 1],
                                        a[0], a[1], b[j]);
    }
  }

 private:
  unsigned lane_, slice_, first_;
};

}  // namespace dgwave::cuda
