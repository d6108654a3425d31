// One thread's view of a batch of cubature elements, in global memory or staged: elements 2 t and 2 t + 1,
// for lane 4 g + t of any warp.
#pragma once

#include "kernels/cuda/device/config.cuh"
#include "kernels/cuda/device/cubature_staging.cuh"

namespace dgwave::cuda {

template <class S, PointCounts Counts, CubaturePlan ThePlan>
class BatchView {
  using Real = typename S::Real;
  static constexpr int fields = S::shape.fields, faces = S::shape.faces, lanes = batch_lanes;
  static constexpr int threads = ThePlan.warps * warp_size;
  static constexpr int node_bytes = sizeof(typename S::State), element_bytes = S::shape.nodes * node_bytes;
  static constexpr BlockKind kind = ThePlan.use.kind;
  static constexpr bool staged = ThePlan.staged, staged_data = staged && kind == BlockKind::pml;

 public:
  using Value = Pair<Real>;
  using State = Array<Value, fields>;
  using LinkPair = Array<unsigned, 2>;
  static constexpr bool any_medium = false;
  static DGWAVE_INLINE constexpr bool is_anisotropic() { return S::shape.anisotropic; }

  DGWAVE_INLINE explicit BatchView(const CubatureArguments& arguments)
      : arguments_(arguments), staged_(arguments) {}

  static DGWAVE_INLINE int pair() { return static_cast<int>(thread_index() % (lanes / 2)); }

  /// Before the block's first batch.
  DGWAVE_INLINE void open(int batch) {
    if constexpr (staged) staged_.open(batch);
  }

  /// A block's batches are block_count() apart.
  DGWAVE_INLINE void take(int batch) {
    number_ = batch;
    if constexpr (staged) staged_.turn();
    batch_ = staged ? staged_.header().batch : arguments_.batches[batch];
    elements_ = of_pair(staged ? &staged_.header().elements[0] : arguments_.elements + batch * lanes);
    data_ =
        staged_data ? staged_.data() : reinterpret_cast<const Real*>(arguments_.data) + batch_.data * lanes;
    data_ += 2 * pair();
    memory_ = batch_.memory * lanes + 2 * pair();
  }

  DGWAVE_INLINE void release_nodes() const {
    if constexpr (staged) staged_.fetch(number_ + block_count());
  }

  [[nodiscard]] DGWAVE_INLINE BlockClass of() const {
    return {
        kind, ThePlan.use.stretched ? batch_.of.stretches : 0,
        ThePlan.use.filtered && kind == BlockKind::curved && S::Physics::has_filters ? batch_.of.sections : 0,
        ThePlan.use.stretched && kind != BlockKind::pml ? batch_.of.damped : 0};
  }
  [[nodiscard]] DGWAVE_INLINE ElementLayout element() const {
    constexpr Shape shape = S::shape;
    return element_layout(shape, Counts, of());
  }
  [[nodiscard]] DGWAVE_INLINE Value coefficient() const { return coefficient_of<Real>(arguments_); }
  [[nodiscard]] DGWAVE_INLINE Value shift() const {
    return in_precision<Real>(arguments_.shift_f32, arguments_.shift_f64);
  }
  [[nodiscard]] DGWAVE_INLINE int node_above(int node, int vertex) const {
    return static_cast<int>(
        pick_byte(staged ? staged_.nodes_above(node) : read_only(arguments_.nodes_above + node), vertex));
  }
  /// A byte for each face.
  [[nodiscard]] DGWAVE_INLINE unsigned nodes_of_slot(int slot) const {
    return staged ? staged_.nodes_of_slot(slot) : read_only(arguments_.nodes_of_slots + slot);
  }
  [[nodiscard]] DGWAVE_INLINE Value datum(int at, int offset = 0) const {
    if constexpr (staged_data) return *reinterpret_cast<const Value*>(data_ + (at + offset) * lanes);
    return read_pair(place_in(data_, at, offset));
  }

  // A value of the base is read before its place in the output is written, once, by one thread.
  [[nodiscard]] DGWAVE_INLINE Value input_memory(int at, int offset = 0) const {
    return read_pair(place_in(reinterpret_cast<const Real*>(arguments_.input_memory) + memory_, at, offset));
  }
  [[nodiscard]] DGWAVE_INLINE Value base_memory(int at, int offset = 0) const {
    return read_pair(place_in(reinterpret_cast<const Real*>(arguments_.base_memory) + memory_, at, offset));
  }
  [[nodiscard]] DGWAVE_INLINE Value& output_memory(int at, int offset = 0) const {
    return *reinterpret_cast<Value*>(
        place_in(reinterpret_cast<Real*>(arguments_.output_memory) + memory_, at, offset));
  }
  /// Only one thread adds to a value, so the sum is always the same.
  DGWAVE_INLINE void add_to_memory(int at, int offset, const Value& value) const {
    add_unseen(&output_memory(at, offset).even, value.even);
    add_unseen(&output_memory(at, offset).odd, value.odd);
  }

  [[nodiscard]] DGWAVE_INLINE State own(int node) const {
    return staged ? staged_.own(node) : nodes_in(arguments_.input, node);
  }
  [[nodiscard]] DGWAVE_INLINE State base(int node) const { return nodes_in(arguments_.base, node); }
  [[nodiscard]] DGWAVE_INLINE LinkPair links(int face) const {
    return of_pair(staged ? &staged_.header().links[face * lanes]
                          : arguments_.links + (number_ * faces + face) * lanes);
  }
  /// `nodes` are those of a slot on each face.
  [[nodiscard]] DGWAVE_INLINE State beyond(const LinkPair& links, unsigned nodes) const {
    return paired(node_in(arguments_.input, cell_of(links[0]), pick_byte(nodes, face_of(links[0]))),
                  node_in(arguments_.input, cell_of(links[1]), pick_byte(nodes, face_of(links[1]))));
  }

  DGWAVE_INLINE void finish(int node, const State& base, const State& rate) const {
    State stepped = base + coefficient() * rate;
    if (batch_.loaded != 0)
      stepped = stepped + coefficient() * paired(loads_on(2 * pair(), node), loads_on(2 * pair() + 1, node));
    DGWAVE_UNROLL
    for (int which = 0; which < 2; ++which) {
      if (2 * pair() + which < batch_.count)
        write(advance(arguments_.output, elements_[which], element_bytes) + node * node_bytes,
              half_of(stepped, which));
    }
  }

  /// Asks L2 at once for all that the later phases read, and the next batch's first unless it is staged.
  DGWAVE_INLINE void prefetch() const {
    const ElementLayout at = element();
    if (kind != BlockKind::pml) {
      prefetch_slots(arguments_.data, batch_.data, at.materials + S::Physics::responses * Counts.points);
      const int rest = S::Physics::lossy && of().damped != 0
                           ? at.materials + 2 * S::Physics::responses * Counts.points
                           : at.decays;
      prefetch_slots(arguments_.data, batch_.data + rest, at.data - rest);
    }
    prefetch_slots(arguments_.input_memory, batch_.memory, at.memory);
    if (arguments_.base != arguments_.input) {
      prefetch_slots(arguments_.base_memory, batch_.memory, at.memory);
      prefetch_nodes(arguments_.base,
                     staged ? staged_.header().elements[thread_index() % lanes] : element_of(number_));
    }
    const int next = number_ + block_count();
    if (staged || next >= arguments_.end_batch) return;
    if (kind == BlockKind::pml) prefetch_slots(arguments_.data, arguments_.batches[next].data, at.data);
    if (thread_index() == 0) {
      prefetch_line(reinterpret_cast<const char*>(arguments_.batches + next));
      prefetch_line(reinterpret_cast<const char*>(arguments_.links + next * faces * lanes));
    }
    prefetch_nodes(arguments_.input, element_of(next));
  }

 protected:
  const CubatureArguments& arguments_;

 private:
  /// Kept apart, the offset becomes a part of the instruction.
  template <class Number>
  static DGWAVE_INLINE Number* place_in(Number* array, unsigned at, int offset) {
    return advance(array, at, lanes) + offset * lanes;
  }
  static DGWAVE_INLINE Array<unsigned, 2> of_pair(const unsigned* by_lane) {
    const char* both = reinterpret_cast<const char*>(by_lane + 2 * pair());
    return staged ? read<unsigned, 2>(both) : read_unchanging<unsigned, 2>(both);
  }
  [[nodiscard]] DGWAVE_INLINE unsigned element_of(int batch) const {
    return read_only(arguments_.elements + batch * lanes + thread_index() % lanes);
  }
  static DGWAVE_INLINE typename S::State node_in(const char* state, unsigned element, unsigned node) {
    return read_unchanging<Real, fields>(advance(advance(state, element, element_bytes), node, node_bytes));
  }
  [[nodiscard]] DGWAVE_INLINE State nodes_in(const char* state, int node) const {
    return paired(node_in(state, elements_[0], node), node_in(state, elements_[1], node));
  }

  [[nodiscard]] DGWAVE_INLINE typename S::State loads_on(int lane, int node) const {
    const unsigned* loads = arguments_.loads + 2 * (number_ * lanes + lane);
    typename S::State sum{};
    DGWAVE_UNROLL_BY(1)
    for (unsigned load = loads[0]; load < loads[1]; ++load) {
      const Real signal = reinterpret_cast<const Real*>(arguments_.signals)[arguments_.load_signals[load]];
      sum = sum + signal * node_in(arguments_.load_values, load, node);
    }
    return sum;
  }

  static DGWAVE_INLINE void prefetch_slots(const char* array, unsigned long long first, int count) {
    constexpr int slot_bytes = lanes * sizeof(Real);
    array += first * slot_bytes;
    if constexpr (ThePlan.instructions >= 90) {
      if (thread_index() == 0 && count > 0) prefetch_range(array, count * slot_bytes);
    } else {
      DGWAVE_UNROLL_BY(1)
      for (int byte = static_cast<int>(thread_index()) * 128; byte < count * slot_bytes;
           byte += threads * 128)
        prefetch_line(array + byte);
    }
  }
  static DGWAVE_INLINE void prefetch_nodes(const char* state, unsigned element) {
    state = advance(state, element, element_bytes);
    DGWAVE_UNROLL_BY(1)
    for (int byte = static_cast<int>(thread_index()) / lanes * 128; byte < element_bytes;
         byte += threads / lanes * 128)
      prefetch_line(state + byte);
  }

  StagedBatch<S, Counts, ThePlan> staged_;
  int number_ = 0;
  CubatureBatch batch_{};
  Array<unsigned, 2> elements_{};
  const Real* data_ = nullptr;
  unsigned long long memory_ = 0;
};

}  // namespace dgwave::cuda
