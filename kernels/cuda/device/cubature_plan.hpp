// How a GPU steps one kind of cubature element. The launcher and the kernel both read it here.
#pragma once

#include "kernels/cubature/layout.hpp"

namespace dgwave::cuda {

/// Which units do its dense products: the ordinary multiply-add ones, or the tensor cores.
enum class Family { fma, tensor };

constexpr int batch_lanes = 8;

/// Where a GPU keeps an entry of a matrix: each step of a tile is one run, in the order of a warp's lanes.
constexpr int fragment_place(const PackedMatrix& matrix, int row, int column) {
  return matrix.first + row / product_rows * product_rows * matrix.columns +
         column / product_depth * product_depth * product_rows + row % 8 * 8 + column % product_depth * 2 +
         row % product_rows / 8;
}

/// Where the rest of a batch lies.
struct BatchHeader {
  alignas(16) CubatureBatch batch;
  alignas(16) Array<unsigned, batch_lanes> elements;
  Array<unsigned, face_slots * batch_lanes> links;  // [face][lane]
};
constexpr int staged_headers = 4;  // three are in use at once

/// Bytes into shared memory, after the scratch space.
struct StagingLayout {
  int elements, element_bytes;  // [lane][node], with 128 bytes for their skew
  int data, data_bytes;         // of two batches
  int headers, tables, end;
};

/// A block takes one batch at a time.
struct CubaturePlan {
  CubatureUse use;
  int instructions;  // 70 for multiply-adds; else the tensor cores' of compute capability 80 or 90
  int warps;
  int blocks;           // on a multiprocessor
  bool in_shared;       // its scratch space; else that is in global memory
  int fused = 1;        // as for stage_layout
  bool staged = false;  // as in cubature_staging.cuh; it needs in_shared, and instructions from 80

  [[nodiscard]] constexpr StageLayout layout(const Shape& shape, PointCounts counts) const {
    return stage_layout(shape, counts, use.kind, use.stretched, fused);
  }
  /// A block's scratch space is two planes of [slot][half of the lanes]. This far apart, neither a product's
  /// reads nor its writes meet in a bank.
  [[nodiscard]] constexpr int scratch_bytes(const Shape& shape, PointCounts counts) const {
    return 2 * (round_up(layout(shape, counts).slots * batch_lanes / 2 * shape.real_bytes, 128) + 64);
  }
  [[nodiscard]] constexpr StagingLayout staging_layout(const Shape& shape, PointCounts counts) const {
    const int data =
        use.kind == BlockKind::pml ? element_layout(shape, counts, {use.kind, shape.dim, 0, 0}).data : 0;
    StagingLayout at{};
    at.elements = scratch_bytes(shape, counts);
    at.element_bytes = round_up(shape.nodes * shape.fields * shape.real_bytes, 64);
    at.data = at.elements + batch_lanes * at.element_bytes + 128;
    at.data_bytes = data * batch_lanes * shape.real_bytes;
    at.headers = at.data + 2 * at.data_bytes;
    at.tables = at.headers + staged_headers * static_cast<int>(sizeof(BatchHeader));
    at.end = at.tables + 4 * shape.nodes;
    return at;
  }
  /// With the scratch space there.
  [[nodiscard]] constexpr int shared_bytes(const Shape& shape, PointCounts counts) const {
    return staged ? staging_layout(shape, counts).end : scratch_bytes(shape, counts);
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
  bool beside;
};

}  // namespace dgwave::cuda
