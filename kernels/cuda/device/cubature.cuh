// A block of threads as the team of kernels/cubature/stage.hpp. In a product each warp takes 16 rows for all
// eight elements, and lane 4 g + t ends with every channel of rows g and g + 8 for elements 2 t and 2 t + 1.
#pragma once

#include "kernels/cubature/stage.hpp"
#include "kernels/cuda/device/cubature_plan.hpp"
#include "kernels/cuda/device/observers.cuh"
#include "kernels/cuda/device/tensor_step.cuh"

namespace dgwave::cuda {

template <class S, PointCounts Counts, CubaturePlan ThePlan>
class BlockTeam {
  using Real = typename S::Real;
  using State = typename S::State;
  static constexpr int fields = S::shape.fields, faces = S::shape.faces, lanes = batch_lanes;
  static constexpr int threads = ThePlan.warps * warp_size;
  static constexpr int element_bytes = S::shape.nodes * sizeof(State), slot_bytes = lanes * sizeof(Real);

 public:
  using Value = Real;
  static constexpr int fused = ThePlan.fused;

  DGWAVE_INLINE explicit BlockTeam(const CubatureArguments& arguments)
      : arguments_(arguments),
        slots_(reinterpret_cast<Real*>(
            ThePlan.in_shared ? shared_memory()
                              : advance(arguments.scratch, block_index(), layout().slots * slot_bytes))) {}

  DGWAVE_INLINE void run() {
    // The rows that pad a product meet zeros in its matrix, but must be finite.
    for (int i = thread_index(); i < layout().slots * lanes; i += threads) slots_[i] = 0;
    sync();
    for (int batch = arguments_.first_batch + block_index(); batch < arguments_.end_batch;
         batch += block_count()) {
      take(batch);
      prefetch_batch();
      CubatureStage<typename S::Physics, BlockTeam>(*this).run();
    }
  }

  /// What the elements' energy has beyond that of their own material.
  DGWAVE_INLINE void sum_energy() {
    double sum = 0;
    for (int batch = arguments_.first_batch + block_index(); batch < arguments_.end_batch;
         batch += block_count()) {
      take(batch);
      each(Counts.points, [&](int lane, int point) DGWAVE_LAMBDA {
        const Real* values = reinterpret_cast<const Real*>(arguments_.matrices);
        State q{};
        DGWAVE_UNROLL_BY(5)
        for (int node = 0; node < S::shape.nodes; ++node)
          q = q + values[fragment_place(layout().values, point, node)] * own(lane, node);
        typename S::Material material;
        DGWAVE_UNROLL
        for (int i = 0; i < S::shape.coefficients; ++i)
          material[i] = datum(lane, element().materials + i * Counts.points + point);
        sum += static_cast<double>(S::Physics::inner(material, q, q));
      });
    }
    store_half_of_block_sum(sum, threads, arguments_.partial_sums);
  }

  static DGWAVE_INLINE constexpr StageLayout layout() {
    constexpr StageLayout at = stage_layout(S::shape, Counts, ThePlan.kind, ThePlan.layered, fused);
    return at;
  }
  [[nodiscard]] DGWAVE_INLINE CubatureClass of() const {
    return {ThePlan.kind, ThePlan.layered ? batch_.of.stretches : 0,
            ThePlan.kind == CubatureKind::curved && S::Physics::has_filters ? batch_.of.sections : 0,
            ThePlan.layered && ThePlan.kind != CubatureKind::layer ? batch_.of.damped : 0};
  }
  [[nodiscard]] DGWAVE_INLINE ElementLayout element() const {
    constexpr Shape shape = S::shape;
    return element_layout(shape, Counts, of());
  }
  [[nodiscard]] DGWAVE_INLINE Real coefficient() const { return coefficient_of<Real>(arguments_); }
  [[nodiscard]] DGWAVE_INLINE Real shift() const {
    if constexpr (sizeof(Real) == 4) {
      return arguments_.shift_f32;
    } else {
      return arguments_.shift_f64;
    }
  }
  [[nodiscard]] DGWAVE_INLINE int node_above(int node, int vertex) const {
    return read_only(arguments_.nodes_above + 4 * node + vertex);
  }
  [[nodiscard]] DGWAVE_INLINE int face_node(int item) const {
    return read_only(arguments_.face_nodes + item);
  }

  /// The halves of a slot change places every two slots, so that a product's reads do not meet in a bank.
  [[nodiscard]] DGWAVE_INLINE Real& slot(int lane, int number) const {
    return slots_[number * lanes + (sizeof(Real) == 8 ? lane ^ (number & 2) * 2 : lane)];
  }
  [[nodiscard]] DGWAVE_INLINE Real datum(int lane, int at) const {
    return read_only(data_ + at * lanes + lane);
  }

  // A value of the base is read before its place in the output is written, once, by one thread.
  [[nodiscard]] DGWAVE_INLINE Real input_memory(int lane, int at) const {
    return read_only(memory(arguments_.input_memory) + at * lanes + lane);
  }
  [[nodiscard]] DGWAVE_INLINE Real base_memory(int lane, int at) const {
    return read_only(memory(arguments_.base_memory) + at * lanes + lane);
  }
  [[nodiscard]] DGWAVE_INLINE Real& output_memory(int lane, int at) const {
    return reinterpret_cast<Real*>(arguments_.output_memory)[batch_.memory * lanes + at * lanes + lane];
  }
  DGWAVE_INLINE void finish(int lane, int node, State rate) const {
    const unsigned element = read_only(elements_ + lane);
    const State base = read_unchanging<Real, fields>(advance(arguments_.base, element, element_bytes) +
                                                     node * sizeof(State));
    if (batch_.loaded != 0) {
      const unsigned* loads = arguments_.loads + 2 * (elements_ + lane - arguments_.elements);
      DGWAVE_UNROLL_BY(1)
      for (unsigned load = loads[0]; load < loads[1]; ++load) {
        const Real signal = reinterpret_cast<const Real*>(arguments_.signals)[arguments_.load_signals[load]];
        rate =
            rate + signal * read_unchanging<Real, fields>(
                                advance(arguments_.load_values, load, element_bytes) + node * sizeof(State));
      }
    }
    if (lane < batch_.count)
      write(advance(arguments_.output, element, element_bytes) + node * sizeof(State),
            base + coefficient() * rate);
  }

  /// Within `each` alone, where a thread keeps to one lane.
  [[nodiscard]] DGWAVE_INLINE State own(int /*lane*/, int node) const {
    return read_unchanging<Real, fields>(own_ + node * sizeof(State));
  }
  [[nodiscard]] DGWAVE_INLINE State beyond(int lane, int face, int item) const {
    const unsigned link = read_only(links_ + face * lanes + lane);
    const int node = face_node(item + (static_cast<int>(link % 4) - face) * S::shape.face_nodes);
    return read_unchanging<Real, fields>(advance(arguments_.input, link / 4, element_bytes) +
                                         node * sizeof(State));
  }

  static DGWAVE_INLINE bool may_split() { return ThePlan.layered; }
  static DGWAVE_INLINE Real inverse_root(Real value) { return inverse_sqrt(value); }

  DGWAVE_INLINE void sync() {
    sync_block();
    taken_ = 0;
  }

  template <class Work>
  DGWAVE_INLINE void each(int count, const Work& work) const {
    const int first = static_cast<int>(opaque(thread_index(), threads));
    DGWAVE_UNROLL_BY(fields > 4 ? 2 : 4)
    for (int item = first / lanes; item < count; item += threads / lanes) work(first % lanes, item);
  }

  template <int Channels>
  struct Tile {
    const BlockTeam& team;
    int first_row, group, member;  // g and t
    Matrix<Real, Channels, 4> sums;

    template <int First, int Count>
    DGWAVE_INLINE void add(const PackedMatrix& matrix, Slots from) {
      // Rows g and g + 8 of a column, which come with one read.
      const auto entries = [&](int column, int within) DGWAVE_LAMBDA {
        return read_unchanging<Real, 2>(
            team.arguments_.matrices +
            (matrix.first + first_row * matrix.columns + column * product_rows + 8 * group + 2 * within) *
                sizeof(Real));
      };
      if constexpr (ThePlan.instructions < 80) {
        DGWAVE_UNROLL_BY(4)
        for (int column = 0; column < matrix.columns; ++column) {
          const Array<Real, 2> both = entries(column / product_depth * product_depth, column % product_depth);
          DGWAVE_UNROLL
          for (int i = 0; i < Count; ++i) {
            const auto pair = read<Real, 2>(
                reinterpret_cast<const char*>(&team.slot(2 * member, from.first + i * from.stride + column)));
            sums[First + i] = sums[First + i] + concatenate(both[0] * pair, both[1] * pair);
          }
        }
      } else {
        // Every channel starts on a multiple of four slots, so this thread's place in them never changes.
        const Real* inputs = &team.slot(group, member) + from.first * lanes;
        DGWAVE_UNROLL_BY(Counts.points * fields <= 200 ? 64 : 4)
        for (int column = 0; column < matrix.columns; column += product_depth) {
          const Array<Real, 2> both = entries(column, member);
          DGWAVE_UNROLL
          for (int i = 0; i < Count; ++i) {
            Array<Real, 4>& sum = sums[First + i];
            tensor_step<ThePlan.instructions>(sum[0], sum[1], sum[2], sum[3], both[0], both[1],
                                              inputs[(i * from.stride + column) * lanes]);
          }
        }
      }
    }
  };

  /// The products between two barriers share out their tiles as one.
  template <int Channels, class Terms, class Finish>
  DGWAVE_INLINE void product(int rows, const Terms& terms, const Finish& finish) {
    const int thread = static_cast<int>(opaque(thread_index(), threads));
    const int first = (thread / warp_size + ThePlan.warps - taken_) % ThePlan.warps;
    taken_ = (taken_ + divide_up(rows, product_rows)) % ThePlan.warps;
    DGWAVE_UNROLL_BY(1)
    for (int row = first * product_rows; row < rows; row += ThePlan.warps * product_rows) {
      Tile<Channels> tile{*this, row, thread % warp_size / 4, thread % 4, {}};
      terms(tile);
      DGWAVE_UNROLL
      for (int corner = 0; corner < 4; ++corner) {
        Array<Real, Channels> sums;
        DGWAVE_UNROLL
        for (int i = 0; i < Channels; ++i) sums[i] = tile.sums[i][corner];
        const int own_row = row + tile.group + corner / 2 * 8;
        if (rows % product_rows == 0 || own_row < rows) finish(2 * tile.member + corner % 2, own_row, sums);
      }
    }
  }

 private:
  DGWAVE_INLINE void take(int batch) {
    batch_ = arguments_.batches[batch];
    elements_ = arguments_.elements + batch * lanes;
    links_ = arguments_.links + batch * faces * lanes;
    data_ = reinterpret_cast<const Real*>(arguments_.data) + batch_.data * lanes;
    own_ = advance(arguments_.input, read_only(elements_ + thread_index() % lanes), element_bytes);
  }

  [[nodiscard]] DGWAVE_INLINE const Real* memory(const char* array) const {
    return reinterpret_cast<const Real*>(array) + batch_.memory * lanes;
  }

  /// Asks L2 at once for all that the later phases read.
  DGWAVE_INLINE void prefetch_batch() const {
    const auto prefetch = [&](const Real* array, int first, int end) DGWAVE_LAMBDA {
      constexpr int line = 128 / sizeof(Real);
      for (int at = first * lanes + static_cast<int>(thread_index()) * line; at < end * lanes;
           at += threads * line)
        prefetch_line(reinterpret_cast<const char*>(array + at));
    };
    const ElementLayout at = element();
    if (ThePlan.kind != CubatureKind::layer)
      prefetch(data_, at.materials, at.materials + S::Physics::responses * Counts.points);
    prefetch(data_, at.decays, at.data);
    prefetch(memory(arguments_.input_memory), 0, at.memory);
    if (arguments_.base_memory != arguments_.input_memory)
      prefetch(memory(arguments_.base_memory), 0, at.memory);
    const char* base = arguments_.base + (own_ - arguments_.input);
    for (int byte = static_cast<int>(thread_index()) / lanes * 128; byte < element_bytes;
         byte += threads / lanes * 128)
      prefetch_line(base + byte);
  }

  const CubatureArguments& arguments_;
  Real* slots_;
  int taken_ = 0;  // warps that have had one more tile than the others since the last barrier
  // Of the batch in hand.
  CubatureBatch batch_{};
  const unsigned* elements_ = nullptr;
  const unsigned* links_ = nullptr;
  const Real* data_ = nullptr;
  const char* own_ = nullptr;
};

}  // namespace dgwave::cuda
