// The CPU's stage for quadrilaterals and hexahedra. simd_hex.cpp is compiled once for each vector width.
#pragma once

#include <cstdint>

#include "kernels/hex/layout.hpp"

namespace dgwave::cpu {

/// One element of a subproblem whose states are [element][node][field].
template <class Real>
struct HexData {
  Shape shape;
  const Real* points;  // of a line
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

/// `sums` has room for the element's values and one more vector.
template <int VectorBytes, class Real>
void simd_hex(const HexData<Real>& data, Real* sums);

}  // namespace dgwave::cpu
