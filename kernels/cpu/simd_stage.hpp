// The CPU stage. simd_stage.cpp is compiled once for each vector width.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/shape.hpp"

namespace dgwave::cpu {

/// Output nodes in a register tile. With two channels that is ten accumulators, which hide the latency of
/// two FMA units, and five divides most node counts.
constexpr int tile_rows = 5;

/// Arrays end in a [lane] index wherever they vary by element; a microblock is one vector of elements.
template <class Real>
struct StageData {
  Shape shape;
  const Real* operators;           // see operator_columns
  const int* face_offsets;         // [face][face node], in values from the start of an element
  const Real* gradients;           // [microblock][dim][dim][lane]
  const std::uint32_t* links;      // [microblock][lane][face]
  const std::uint32_t* couplings;  // [microblock][lane][face]
  const std::uint32_t* materials;  // [microblock][lane]
  const Real* coupling_table;
  const Real* material_table;
  const Real* input;
  const Real* base;
  Real* output;
  Real coefficient;
};

/// The operators are [tile][column][row of the tile], their columns those of
/// -lift_0, then D_f and -lift_f for each further face.
DGWAVE_INLINE int operator_columns(const Shape& shape) {
  return shape.faces * shape.face_nodes + shape.dim * shape.nodes;
}

/// Steps microblocks [first, last). `scratch` holds operator_columns x channels vectors.
template <int VectorBytes, class Real>
void simd_stage(const StageData<Real>& data, std::size_t first, std::size_t last, Real* scratch);

/// Multiply-adds on registers alone, to measure the ceiling. Gives the flops done; `sink` keeps them alive.
template <int VectorBytes, class Real>
double spin_multiply_adds(long rounds, Real& sink);

}  // namespace dgwave::cpu
