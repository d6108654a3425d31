// The CPU's stage for cubature elements. simd_cubature.cpp is compiled once for each vector width.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cubature/layout.hpp"

namespace dgwave::cpu {

/// One batch, whose lanes are those of a vector.
template <class Real>
struct BatchData {
  Shape shape;
  StageLayout layout;
  ElementLayout element;
  CubatureBatch batch;
  const Real* matrices;
  const int* nodes_above;
  const int* face_nodes;
  const std::uint32_t* elements;  // [lane]
  const std::uint32_t* links;     // [face][lane]
  const Real* data;
  const Real* input_memory;
  const Real* base_memory;
  Real* output_memory;
  const Real* input;
  const Real* base;
  Real* output;
  Real coefficient, shift;
};

/// Vectors that a thread needs beside the layout's slots.
constexpr int gathered_vectors(const Shape& shape) {
  return (shape.nodes + shape.faces * shape.face_nodes) * shape.fields;
}

/// `scratch` must hold finite numbers.
template <int VectorBytes, class Real>
void simd_cubature(const BatchData<Real>& data, Real* scratch);

}  // namespace dgwave::cpu
