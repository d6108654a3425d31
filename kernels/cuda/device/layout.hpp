// A plan, and the sizes that follow from it. The planner, the launcher and the kernel all read them here.
#pragma once

#include "kernels/shape.hpp"

namespace dgwave::cuda {

enum class Family { fma, tensor };

/// How a microblock's nodes reach shared memory and its result leaves.
enum class Copies {
  threads,
  bulk,        // by the copy engine of compute capability 9.0
  bulk_adding  // which also adds the result to an output that is its own base: one addend, so no race
};

/// A team of warps steps one microblock at a time; a block holds one or more teams.
struct Plan {
  Family family;
  int instructions;  // the newest it may use, as a compute capability: 70, 80 or 90
  int elements;      // in a microblock
  /// Tensor: warps that share out an element's output nodes. FMA: threads that share out a face's nodes.
  int slices;
  int groups;      // of channels, each with threads of its own; 1 or 2 for the tensor family
  int face_lanes;  // threads that share out a face's nodes (tensor), or its gathering (FMA)
  int padding;     // bytes between elements in shared memory
  bool staged;     // its nodes are copied to shared memory; else they are read through L1 (tensor only)
  bool shared_operators;  // else they are read through L1 (tensor only)
  bool prefetching;       // of the next microblock into L2, even in stages that read a base beside it
  Copies copies;
  int microblocks;  // in a block
  int blocks;       // on a multiprocessor

  constexpr bool operator==(const Plan&) const = default;
};

constexpr int warp_size = 32;
constexpr int tensor_rows = 16;    // elements in one tensor-core product
constexpr int tensor_columns = 8;  // its output nodes
constexpr int tensor_depth = 4;    // its input nodes
constexpr int max_microblock = 256;
constexpr int mailbox_bytes = 16;

/// The widest access, up to 16 bytes, that suits a size.
constexpr int access_width(int bytes) { return bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4; }

/// Sizes are in bytes.
struct Layout {
  int team_threads, threads;
  int node_bytes, element_bytes, element_stride;
  int node_width;    // of an access to a staged node
  int record_bytes;  // an element's geometry and links
  int buffer_bytes;  // for a microblock's nodes or its result; for the tensor family, also its face values
  int team_bytes, teams_offset, shared_bytes;

  // The tensor family.
  int columns;                   // output nodes that a thread accumulates
  int face_steps, volume_steps;  // of the products, for one face and for one direction
  int spread;                    // see element_of_row
  int face_slots, face_words;    // face nodes for one thread; words of the face table that list them
  int operator_bytes, face_table_bytes;

  // The FMA family.
  int side_threads;  // one for each face of a microblock, in whole warps
  int trace_stride;  // between the traces gathered for two faces
};

/// The element that a row of the tensor products holds. Lanes read four successive nodes of each of `spread`
/// rows at once; those lie four elements apart, so that an odd element stride leaves no bank conflict.
constexpr unsigned element_of_row(unsigned row, unsigned spread) {
  return row / (4 * spread) * (4 * spread) + row % spread * 4 + row / spread % 4;
}
constexpr unsigned row_of_element(unsigned element, unsigned spread) {
  return element / (4 * spread) * (4 * spread) + element % 4 * spread + element / 4 % spread;
}

constexpr int record_bytes(const Shape& shape) {
  // Single precision reads a word at a time, so an odd count of them leaves no bank conflict.
  const int words = shape.dim * shape.dim * shape.real_bytes / 4 + 2 * shape.faces + 2;
  return 4 * (shape.precision == Precision::f32 ? words | 1 : round_up(words, 4));
}

constexpr int larger(int a, int b) { return a > b ? a : b; }

constexpr void lay_out_tensor(const Shape& shape, const Plan& plan, Layout& layout) {
  const int tiles = divide_up(shape.nodes, tensor_columns * plan.slices);
  layout.team_threads = plan.elements / tensor_rows * plan.slices * plan.groups * warp_size;
  layout.columns = 2 * tiles;
  layout.face_steps = divide_up(shape.face_nodes, tensor_depth);
  layout.volume_steps = divide_up(shape.nodes, tensor_depth);
  layout.face_slots = divide_up(layout.face_steps * tensor_depth, plan.face_lanes);
  layout.face_words = divide_up(layout.face_slots, 4);
  layout.spread = layout.node_bytes / layout.node_width % 2 == 0 ? 1 : layout.node_width == 16 ? 2 : 4;

  const int steps = shape.faces * layout.face_steps + shape.dim * layout.volume_steps;
  layout.operator_bytes = steps * plan.slices * tiles * warp_size * shape.real_bytes;
  layout.face_table_bytes = round_up(shape.faces * plan.face_lanes * layout.face_words * 4, 16);
  const int face_bytes = shape.faces * layout.face_steps * tensor_depth * shape.channels * shape.real_bytes;
  layout.buffer_bytes = round_up(plan.elements * larger(face_bytes, layout.element_stride), 16);
  layout.team_bytes = mailbox_bytes + (plan.staged ? 2 : 1) * layout.buffer_bytes +
                      2 * round_up(plan.elements * layout.record_bytes, 16);
  layout.teams_offset = layout.face_table_bytes + (plan.shared_operators ? layout.operator_bytes : 0);
}

constexpr void lay_out_fma(const Shape& shape, const Plan& plan, Layout& layout) {
  const int faces = plan.elements * shape.faces;
  layout.side_threads = round_up(faces, warp_size);
  layout.team_threads = round_up(faces * plan.slices, layout.side_threads);
  // An odd stride leaves no bank conflict.
  if (plan.face_lanes > 1)
    layout.trace_stride = (shape.face_nodes * layout.node_bytes / layout.node_width | 1) * layout.node_width;
  layout.buffer_bytes = round_up(plan.elements * layout.element_stride, 16);
  const int work_bytes = faces * larger(layout.trace_stride, shape.nodes * shape.channels * shape.real_bytes);
  layout.team_bytes = mailbox_bytes + round_up(plan.elements * layout.record_bytes, 16) +
                      layout.buffer_bytes + round_up(work_bytes, 16);
}

constexpr Layout layout_of(const Shape& shape, const Plan& plan) {
  Layout layout{};
  layout.node_bytes = shape.fields * shape.real_bytes;
  layout.element_bytes = shape.nodes * layout.node_bytes;
  layout.element_stride = layout.element_bytes + plan.padding;
  layout.node_width = access_width(layout.node_bytes | layout.element_stride);
  layout.record_bytes = record_bytes(shape);
  (plan.family == Family::tensor ? lay_out_tensor : lay_out_fma)(shape, plan, layout);
  layout.threads = layout.team_threads * plan.microblocks;
  layout.shared_bytes = layout.teams_offset + plan.microblocks * layout.team_bytes;
  return layout;
}

}  // namespace dgwave::cuda
