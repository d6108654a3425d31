// The stage of a plain acoustic brick in 3D. A node's four fields divide a vector's lanes, so the state is
// differentiated as it lies, without the transposes that take half the time of simd_hex.cpp's lines.
#pragma once

#include <utility>
#ifdef __AVX512F__
#include <immintrin.h>
#endif

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/simd_hex.hpp"
#include "kernels/hex/lobatto.hpp"
#include "kernels/physics/acoustics.hpp"

namespace dgwave::cpu {

/// With Count nodes along an edge. The last vector of a row overlaps the one before it, so no pass adds in
/// place.
template <class Real, int Bytes, int Count>
class AcousticBrick {
  using Physics = Acoustics<3>;
  using Vector = typename Simd<Real, Bytes>::Vector;
  static constexpr int fields = Physics::fields, lanes = Simd<Real, Bytes>::lanes, held = lanes / fields;
  static constexpr int row = Count * fields, plane = Count * row, size = Count * plane;
  static constexpr int row_vectors = (Count + held - 1) / held, cache_line = 64 / sizeof(Real);
  using Lanes = std::make_integer_sequence<int, lanes>;

 public:
  DGWAVE_INLINE explicit AcousticBrick(const HexData<Real>& data)
      : data_(data), own_(data.input + data.element * size) {}

  DGWAVE_INLINE void step(Real* sums) const {
    const Axis<0> x(data_);
    const Axis<1> y(data_);
    const Axis<2> z(data_);
    for (int i = 0; i < Count * Count; i += held) {
      const int line = i + held > Count * Count ? Count * Count - held : i;
      for (int ahead = line; ahead < line + held; ++ahead) {
        z.prefetch(ahead);
        if (ahead % (cache_line / fields) == 0) y.prefetch(ahead);
      }
      across<plane, false>(x, line, own_ + line * fields, nullptr, sums + line * fields);
    }
    for (int i = 0; i < Count; ++i) {
      alignas(64) Real both[plane];
      for (int v = 0; v < row_vectors; ++v) {
        const int at = i * plane + start_of(v) * fields;
        across<row, true>(y, i * Count + start_of(v), own_ + at, sums + at, both + start_of(v) * fields);
      }
      for (int j = 0; j < Count; ++j)
        finish(z, Count % 2 == 0 ? j * Count + i : i * Count + j, i * plane + j * row, both + j * row);
    }
  }

 private:
  static DGWAVE_INLINE constexpr int start_of(int vector) {
    return vector + 1 < row_vectors ? vector * held : Count - held;
  }

  static DGWAVE_INLINE Vector load(const Real* from) {
    Vector values;
    __builtin_memcpy(&values, from, sizeof values);
    return values;
  }

  template <int... Lane>
  static DGWAVE_INLINE Vector repeated(const Real* node, std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __AVX512F__  // GCC does not find these loads by itself
    if constexpr (held == 2) return _mm512_maskz_broadcast_f64x4(0xff, _mm256_loadu_pd(node));
    if constexpr (held == 4) return _mm512_maskz_broadcast_f32x4(0xffff, _mm_loadu_ps(node));
#endif
    typename Simd<Real, fields * sizeof(Real)>::Vector values;
    __builtin_memcpy(&values, node, sizeof values);
    return __builtin_shufflevector(values, values, (Lane % fields)...);
  }

  /// `other` at one node, and `values` at the rest.
  template <int Node, int... Lane>
  static DGWAVE_INLINE Vector blended(const Vector& values, const Vector& other,
                                      std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(values, other, (Lane / fields == Node ? lanes + Lane : Lane)...);
  }

  template <int Node = held - 1>
  static DGWAVE_INLINE Vector gathered(const Real* from, const int* offsets) {
    const Vector last = repeated(from + offsets[Node], Lanes());
    if constexpr (Node > 0) return blended<Node>(gathered<Node - 1>(from, offsets), last, Lanes());
    return last;
  }

  template <int Number>
  struct Axis {
    Vector weights;
    Array<Vector, 2> on_same, on_partner;  // [side], of a jump
    Array<const Real*, 2> neighbours;
    Array<const int*, 2> offsets;

    DGWAVE_INLINE explicit Axis(const HexData<Real>& data) {
      constexpr Real lift = Count * (Count - 1);
      const Real slope = -data.coefficient * data.data[hex_layout(data.shape, {}).slopes + Number];
      weights = pair(slope * data.material[Physics::bulk_modulus],
                     slope * data.material[Physics::inverse_density], Lanes());
      for (int side = 0; side < 2; ++side) {
        const int face = 2 * Number + side;
        Coupling<Real> coupling{};
        __builtin_memcpy(&coupling, data.coupling_table + 4 * std::size_t{data.couplings[face]},
                         sizeof coupling);
        on_same[side] =
            (side == 0 ? -lift : lift) * pair(coupling.force_by_force, coupling.flow_by_flow, Lanes());
        on_partner[side] = lift * pair(coupling.force_by_flow, coupling.flow_by_force, Lanes());
        neighbours[side] = data.input + cell_of(data.links[face]) * std::size_t{size};
        offsets[side] = data.face_offsets +
                        face_offsets_at(data.shape, Number, face_of(data.links[face]), data.turns[face]);
      }
    }

    /// For the pressure and for the velocity along the axis.
    template <int... Lane>
    static DGWAVE_INLINE Vector pair(Real force, Real flow, std::integer_sequence<int, Lane...> /*lanes*/) {
      return force * Vector{static_cast<Real>(Lane % fields == 0)...} +
             flow * Vector{static_cast<Real>(Lane % fields == 1 + Number)...};
    }
    template <int... Lane>
    static DGWAVE_INLINE Vector swapped(const Vector& q, std::integer_sequence<int, Lane...> /*lanes*/) {
      return __builtin_shufflevector(q, q, (Lane ^ (1 + Number))...);
    }
    [[nodiscard]] DGWAVE_INLINE Vector lifted(int side, const Vector& jump) const {
      return on_same[side] * jump + on_partner[side] * swapped(jump, Lanes());
    }
    [[nodiscard]] DGWAVE_INLINE Vector change(const Vector& slope) const {
      return weights * swapped(slope, Lanes());
    }
    DGWAVE_INLINE void prefetch(int line) const {
      for (int side = 0; side < 2; ++side) __builtin_prefetch(neighbours[side] + offsets[side][line], 0, 2);
    }
  };

  /// Along x or y, for the lines that start in one vector.
  template <int Stride, bool Adds, int Number>
  static DGWAVE_INLINE void across(const Axis<Number>& axis, int line, const Real* from, const Real* sums,
                                   Real* to) {
    Array<Vector, Count> values;
    Array<Vector, 2> faces;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = load(from + i * Stride);
    DGWAVE_UNROLL
    for (int side = 0; side < 2; ++side)
      faces[side] = axis.lifted(
          side, values[side * (Count - 1)] - gathered(axis.neighbours[side], axis.offsets[side] + line));
    differentiate_line<Real, Count>(values.values);
    values[0] += faces[0];
    values[Count - 1] += faces[1];
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) {
      Vector sum = axis.change(values[i]);
      if constexpr (Adds) sum += load(sums + i * Stride);
      __builtin_memcpy(to + i * Stride, &sum, sizeof sum);
    }
  }

  /// [column][vector of a row][lane]
  static constexpr auto derivative = [] {
    constexpr LobattoLine<double, Count> rule;
    Array<Real, Count * row_vectors * lanes> table{};
    for (int at = 0; at < Count * row_vectors * lanes; ++at) {
      const int i = start_of(at / lanes % row_vectors) + at % lanes / fields, j = at / lanes / row_vectors;
      // Mirrored into the first half; the sign is zero in the middle.
      const auto sign = [](int k) { return 2 * k + 1 < Count ? 1 : 2 * k + 1 > Count ? -1 : 0; };
      const int near_i = sign(i) < 0 ? Count - 1 - i : i, near_j = sign(j) < 0 ? Count - 1 - j : j;
      table[at] = static_cast<Real>(sign(j) * rule.on_differences[near_i][near_j] +
                                    sign(i) * (sign(j) == 0 ? 2 : 1) * rule.on_sums[near_i][near_j]);
    }
    return table;
  }();

  /// Along z, for one row. The values are taken less the first, so that a constant gives exactly zero.
  DGWAVE_INLINE void finish(const Axis<2>& z, int line, int at, const Real* sums) const {
    const Real* base = data_.base + data_.element * size + at;
    Real* output = data_.output + data_.element * size + at;
    DGWAVE_UNROLL
    for (int i = 0; i < row; i += cache_line) {
      __builtin_prefetch(own_ + size + at + i, 0, 2);
      __builtin_prefetch(base + 2 * plane + i, 0, 2);
      __builtin_prefetch(output + 2 * plane + i, 1, 2);
    }
    const auto face = [&](int side) {
      return z.lifted(side, repeated(own_ + at + side * (row - fields), Lanes()) -
                                repeated(z.neighbours[side] + z.offsets[side][line], Lanes()));
    };
    Array<Vector, row_vectors> values{};
    values[0] = blended<0>(Vector{}, face(0), Lanes());
    values[row_vectors - 1] = blended<held - 1>(values[row_vectors - 1], face(1), Lanes());
    const Vector first = repeated(own_ + at, Lanes());
    DGWAVE_UNROLL
    for (int j = 1; j < Count; ++j) {
      const Vector node = repeated(own_ + at + j * fields, Lanes()) - first;
      DGWAVE_UNROLL
      for (int v = 0; v < row_vectors; ++v)
        values[v] += load(&derivative[(j * row_vectors + v) * lanes]) * node;
    }
    // The output may be the base.
    DGWAVE_UNROLL
    for (int v = 0; v < row_vectors; ++v)
      values[v] =
          load(base + start_of(v) * fields) + (load(sums + start_of(v) * fields) + z.change(values[v]));
    DGWAVE_UNROLL
    for (int v = 0; v < row_vectors; ++v)
      __builtin_memcpy(output + start_of(v) * fields, &values[v], sizeof(Vector));
  }

  const HexData<Real>& data_;
  const Real* own_;
};

/// False for any other element, and if a vector holds less than a node or more than a row.
template <class Real, int Bytes, int Count = max_order + 1>
bool step_acoustic_brick(const HexData<Real>& data, Real* sums) {
  if constexpr (constexpr int held = Simd<Real, Bytes>::lanes / 4; held > 0 && Count >= held && Count > 1) {
    if (data.shape.equation != Equation::acoustics || data.shape.dim != 3 || data.shape.anisotropic ||
        data.of.map != HexMap::brick || data.of.graded || data.of.damped || data.of.stretched != 0)
      return false;
    if (data.shape.order + 1 < Count) return step_acoustic_brick<Real, Bytes, Count - 1>(data, sums);
    AcousticBrick<Real, Bytes, Count>(data).step(sums);
    return true;
  }
  return false;
}

}  // namespace dgwave::cpu
