// A plan, and the sizes that follow from it. The planner, the launcher and the kernel all read them here.
#pragma once

#include "kernels/hex/layout.hpp"

namespace dgwave::cuda {

/// How a microblock's nodes reach shared memory and its result leaves.
enum class Copies {
  threads,
  bulk,        // by the copy engine of compute capability 9.0
  bulk_adding  // which also adds the result to an output that is its own base: one addend, so no race
};

/// A team of warps steps one microblock at a time; a block holds one or more teams. Hexahedra have a thread
/// for each line, and so one slice, one group and one lane.
struct Plan {
  int instructions;  // the newest it may use, as a compute capability: 70, 80 or 90
  int elements;      // in a microblock
  int slices;        // threads that share out a face's nodes
  int groups;        // of channels, each with threads of its own
  int face_lanes;    // threads that gather the trace beyond a face
  int padding;       // bytes between runs in shared memory
  bool prefetching;  // of the next microblock into L2, even in stages that read a base beside it
  Copies copies;
  int microblocks;  // in a block
  int blocks;       // on a multiprocessor
  StageUse use{};

  constexpr bool operator==(const Plan&) const = default;
};

constexpr int warp_size = 32;
constexpr int max_microblock = 256;
constexpr int mailbox_bytes = 16;

/// The widest access, up to 16 bytes, that suits a size.
constexpr int access_width(int bytes) { return bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4; }

/// Sizes are in bytes.
struct Layout {
  int team_threads, threads;
  int node_bytes, element_bytes, element_stride;
  int run_bytes, run_stride;  // a run is a simplex, or the nodes of a hexahedron that share their first index
  int node_width;             // of an access to a staged node
  int record_bytes;           // an element's geometry and links
  int buffer_bytes;           // for a microblock's nodes or its result
  int team_bytes, shared_bytes;
  int side_threads;  // one for each face of a microblock, in whole warps
  int trace_stride;  // between the traces gathered for two faces
};

constexpr int record_bytes(const Shape& shape) {
  if (shape.is_hex()) return round_up(2 * shape.dim * shape.real_bytes + 8 * shape.faces + 32, 16);
  // Single precision reads a word at a time, so an odd count of them leaves no bank conflict.
  const int words = shape.dim * shape.dim * shape.real_bytes / 4 + 2 * shape.faces + 2;
  return 4 * (shape.precision == Precision::f32 ? words | 1 : round_up(words, 4));
}

constexpr int larger(int a, int b) { return a > b ? a : b; }

constexpr Layout layout_of(const Shape& shape, const Plan& plan) {
  Layout layout{};
  layout.node_bytes = shape.fields * shape.real_bytes;
  layout.element_bytes = shape.nodes * layout.node_bytes;
  const int runs = shape.is_hex() ? shape.order + 1 : 1;
  layout.run_bytes = layout.element_bytes / runs;
  layout.run_stride = layout.run_bytes + plan.padding;
  layout.element_stride = runs * layout.run_stride;
  layout.node_width = access_width(layout.node_bytes | layout.run_stride);
  layout.record_bytes = record_bytes(shape);
  const int faces = plan.elements * shape.faces;
  layout.side_threads = round_up(faces, warp_size);
  layout.team_threads = shape.is_hex() ? round_up(plan.elements * shape.face_nodes, warp_size)
                                       : round_up(faces * plan.slices, layout.side_threads);
  // An odd stride leaves no bank conflict.
  if (plan.face_lanes > 1)
    layout.trace_stride = (shape.face_nodes * layout.node_bytes / layout.node_width | 1) * layout.node_width;
  layout.buffer_bytes = round_up(plan.elements * layout.element_stride, 16);
  const int work_bytes =
      shape.is_hex() ? layout.buffer_bytes
                     : faces * larger(layout.trace_stride, shape.nodes * shape.channels * shape.real_bytes);
  layout.team_bytes = mailbox_bytes + round_up(plan.elements * layout.record_bytes, 16) +
                      layout.buffer_bytes + round_up(work_bytes, 16);
  layout.threads = layout.team_threads * plan.microblocks;
  layout.shared_bytes = plan.microblocks * layout.team_bytes;
  return layout;
}

}  // namespace dgwave::cuda
