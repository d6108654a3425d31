// What the first phase of a batch reads, copied to shared memory while the batch before it is stepped. Read
// from global memory as they are needed, these would be a chain of waits.
#pragma once

#include "kernels/cuda/device/config.cuh"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/cuda/device/pair.cuh"

namespace dgwave::cuda {

template <class S, PointCounts Counts, CubaturePlan ThePlan>
class StagedBatch {
  using Real = typename S::Real;
  static constexpr int fields = S::shape.fields, faces = S::shape.faces, lanes = batch_lanes;
  static constexpr int threads = ThePlan.warps * warp_size;
  static constexpr int tiles =
      divide_up(ThePlan.use.kind == BlockKind::pml ? S::shape.nodes : Counts.points, product_rows);
  /// The last warps, which the product that follows leaves idle, or else all.
  static constexpr int copiers = (ThePlan.warps - (tiles < ThePlan.warps ? tiles : 0)) * warp_size;
  static constexpr int node_bytes = sizeof(typename S::State), element_bytes = S::shape.nodes * node_bytes;
  static constexpr StagingLayout at = ThePlan.staging_layout(S::shape, Counts);

 public:
  using State = Array<Pair<Real>, fields>;

  DGWAVE_INLINE explicit StagedBatch(const CubatureArguments& arguments) : arguments_(arguments) {}

  /// Starts on the block's first batch.
  DGWAVE_INLINE void open(int batch) {
    constexpr int face_nodes = S::shape.face_nodes;
    if (copier() >= 0) fetch_header(batch, 0);
    for (int i = static_cast<int>(thread_index()); i < S::shape.nodes; i += threads) {
      tables()[i] = read_only(i < face_nodes ? arguments_.nodes_of_slots + i
                                             : arguments_.nodes_above + (i - face_nodes));
    }
    wait_for_copies();
    sync_block();
    fetch(batch);
  }

  /// Waits for the batch that was fetched last, which becomes the one in hand.
  DGWAVE_INLINE void turn() {
    ++turn_;
    wait_for_copies();
    sync_block();
  }

  /// Starts the copies for the block's next batch, over the nodes of the one in hand.
  DGWAVE_INLINE void fetch(int batch) const {
    if (batch >= arguments_.end_batch || copier() < 0) return;
    const BatchHeader& next = header(1);
    fetch_nodes(next);
    if constexpr (ThePlan.use.kind == BlockKind::pml) fetch_data(next.batch);
    if (batch + block_count() < arguments_.end_batch) fetch_header(batch + block_count(), turn_ + 2);
  }

  [[nodiscard]] DGWAVE_INLINE const BatchHeader& header(int ahead = 0) const {
    return header_of(turn_ + ahead);
  }
  /// A layer's.
  [[nodiscard]] DGWAVE_INLINE Real* data(int ahead = 0) const {
    return reinterpret_cast<Real*>(shared_memory() + at.data + (turn_ + ahead) % 2 * at.data_bytes);
  }
  static DGWAVE_INLINE unsigned nodes_of_slot(int slot) { return tables()[slot]; }
  static DGWAVE_INLINE unsigned nodes_above(int node) { return tables()[S::shape.face_nodes + node]; }

  static DGWAVE_INLINE State own(int node) {
    const char* even = place_of(static_cast<int>(thread_index() % (lanes / 2) * 2)) + node * node_bytes;
    return paired(read<Real, fields>(even), read<Real, fields>(even + at.element_bytes));
  }

 private:
  /// Negative for the other threads.
  static DGWAVE_INLINE int copier() {
    return static_cast<int>(opaque(thread_index(), threads)) - (threads - copiers);
  }
  /// CubatureArguments' nodes_of_slots, then its nodes_above.
  static DGWAVE_INLINE unsigned* tables() { return reinterpret_cast<unsigned*>(shared_memory() + at.tables); }
  static DGWAVE_INLINE BatchHeader& header_of(unsigned turn) {
    return reinterpret_cast<BatchHeader*>(shared_memory() + at.headers)[turn % staged_headers];
  }
  /// Each pair starts in another bank, so that the pairs' reads of neighbouring nodes do not meet.
  static DGWAVE_INLINE char* place_of(int lane) {
    const int pair = lane / 2;
    return shared_memory() + at.elements + lane * at.element_bytes +
           (node_bytes % 32 == 0 ? pair % 2 * 16 + pair / 2 * 64 : pair * 32);
  }

  template <int Width>
  static DGWAVE_INLINE void copy(void* to, const void* from, int bytes) {
    for (int byte = copier() * Width; byte < bytes; byte += copiers * Width)
      copy_async<Width>(static_cast<char*>(to) + byte, static_cast<const char*>(from) + byte);
  }

  DGWAVE_INLINE void fetch_header(int batch, unsigned turn) const {
    BatchHeader& to = header_of(turn);
    copy<8>(&to.batch, arguments_.batches + batch, sizeof(CubatureBatch));
    copy<16>(&to.elements, arguments_.elements + batch * lanes, lanes * sizeof(unsigned));
    copy<16>(&to.links, arguments_.links + batch * faces * lanes, faces * lanes * sizeof(unsigned));
  }

  DGWAVE_INLINE void fetch_data(const CubatureBatch& batch) const {
    constexpr Shape shape = S::shape;
    constexpr int slot_bytes = lanes * sizeof(Real);
    const int slots = element_layout(shape, Counts, {BlockKind::pml, batch.of.stretches, 0, 0}).data;
    copy<16>(data(1), arguments_.data + batch.data * slot_bytes, slots * slot_bytes);
  }

  /// A warp takes one element at a time.
  DGWAVE_INLINE void fetch_nodes(const BatchHeader& of) const {
    constexpr int width = access_width(element_bytes);
    const int own = copier(), first = own % warp_size * width;
    DGWAVE_UNROLL_BY(1)
    for (int lane = own / warp_size; lane < lanes; lane += copiers / warp_size) {
      const char* from = advance(arguments_.input, of.elements[lane], element_bytes) + first;
      char* to = place_of(lane) + first;
      DGWAVE_UNROLL
      for (int byte = 0; byte < element_bytes; byte += warp_size * width) {
        if (first + byte < element_bytes) copy_async<width>(to + byte, from + byte);
      }
    }
  }

  const CubatureArguments& arguments_;
  unsigned turn_ = ~0U;  // counts the block's batches
};

}  // namespace dgwave::cuda
