// The CPU stage. simd_stage.cpp is compiled once for each vector width.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/problem/shape.hpp"

namespace dgwave::cpu {

/// One term of a sum; a missing one has no weight.
template <class Real>
struct Tap {
  int node;
  Real weight;
};

/// The operators of bernstein.hpp, as lists. Of the last index, 2D uses one less.
template <class Real>
struct Stencils {
  const Array<int, 4>* shifts;            // [node of order - 1][face]: the node a + e_f
  const Array<Tap<Real>, 4>* raising;     // [node][j]
  const Array<Tap<Real>, 3>* face_terms;  // [y on the face][j - 1]
  const Array<int, 3>* parents;           // [y off the face][j - 1]
  const Array<Tap<Real>, 4>* lifts;       // [node][face]: its y, and minus its factor
};

/// Arrays end in a [lane] index wherever they vary by element; a microblock is one vector of elements.
template <class Real>
struct StageData {
  Shape shape;
  Stencils<Real> stencils;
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

/// Vectors that a thread needs.
constexpr int scratch_vectors(const Shape& shape) {
  return simplex_nodes(shape.dim, shape.order + 1) * shape.faces * shape.channels + shape.nodes * shape.sums;
}

/// Steps microblocks [first, last).
template <int VectorBytes, class Real>
void simd_stage(const StageData<Real>& data, std::size_t first, std::size_t last, Real* scratch);

/// Multiply-adds on registers alone, to measure the ceiling. Gives the flops done; `sink` keeps them alive.
template <int VectorBytes, class Real>
double spin_multiply_adds(long rounds, Real& sink);

}  // namespace dgwave::cpu
