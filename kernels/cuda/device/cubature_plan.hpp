// How a GPU steps one kind of cubature element. The launcher and the kernel both read it here.
#pragma once

#include "kernels/cubature/layout.hpp"

namespace dgwave::cuda {

constexpr int batch_lanes = 8;

/// Where a GPU keeps an entry of a matrix: each step of a tile is one run, in the order of a warp's lanes.
constexpr int fragment_place(const PackedMatrix& matrix, int row, int column) {
  return matrix.first + row / product_rows * product_rows * matrix.columns +
         column / product_depth * product_depth * product_rows + row % 8 * 8 + column % product_depth * 2 +
         row % product_rows / 8;
}

/// A block takes one batch at a time.
struct CubaturePlan {
  CubatureUse use;
  int instructions;  // 70 for multiply-adds; else the tensor cores' of compute capability 80 or 90
  int warps;
  int blocks;      // on a multiprocessor
  bool in_shared;  // its scratch space; else that is in global memory
  int fused = 1;   // as for stage_layout

  [[nodiscard]] constexpr StageLayout layout(const Shape& shape, PointCounts counts) const {
    return stage_layout(shape, counts, use.kind, use.layered, fused);
  }
  /// A block's scratch space is two planes of [slot][half of the lanes]. This far apart, neither a product's
  /// reads nor its writes meet in a bank.
  [[nodiscard]] constexpr int scratch_bytes(const Shape& shape, PointCounts counts) const {
    return 2 * (round_up(layout(shape, counts).slots * batch_lanes / 2 * shape.real_bytes, 128) + 64);
  }
};

struct CubatureArguments {
  const CubatureBatch* batches;
  const unsigned* elements;
  const unsigned* links;
  const char* data;
  const char* matrices;
  const unsigned* nodes_above;     // [node of one order less], a byte for each vertex
  const unsigned* nodes_of_slots;  // as in bernstein.hpp
  const unsigned* loads;           // [batch][lane][first, end]
  const unsigned* load_signals;
  const char* load_values;
  const char* signals;  // this stage's row
  const char* input;
  const char* base;
  char* output;
  const char* input_memory;
  const char* base_memory;
  char* output_memory;
  char* scratch;         // [block], unless it is in shared memory
  double* partial_sums;  // [block], of the energy
  int first_batch, end_batch;
  float coefficient_f32, shift_f32;
  double coefficient_f64, shift_f64;
};

}  // namespace dgwave::cuda
