// The CPU's stage for quadrilaterals and hexahedra. simd_hex.cpp is compiled once for each vector width.
#pragma once

#include <cstdint>

#include "kernels/hex/layout.hpp"

namespace dgwave::cpu {

constexpr int most_lanes = 16, face_turns = 8;

/// Into a table of [axis][face][turn][line]: the value of an element at which a line along that axis meets
/// that face of it. The last line repeats, to fill a vector.
DGWAVE_INLINE constexpr int face_offsets_at(const Shape& shape, int axis, int face, int turn) {
  return ((axis * shape.faces + face) * face_turns + turn) * (shape.face_nodes + most_lanes);
}

/// One element of a subproblem whose states are [element][node][field].
template <class Real>
struct HexData {
  Shape shape;
  const Real* points;  // of a line
  const int* face_offsets;
  const Real* coupling_table;
  Real coefficient, shift;
  const Real* input;  // of all elements
  const Real* base;
  Real* output;
  std::size_t element = 0;
  HexClass of{};
  const std::uint32_t *links = nullptr, *couplings = nullptr;  // [face]
  const std::uint8_t* turns = nullptr;
  const Real *material = nullptr, *data = nullptr, *input_memory = nullptr, *base_memory = nullptr;
  Real* output_memory = nullptr;
};

/// `sums` has room for the element's values.
template <int VectorBytes, class Real>
void simd_hex(const HexData<Real>& data, Real* sums);

}  // namespace dgwave::cpu
