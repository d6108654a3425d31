// One whole stage for quadrilaterals and hexahedra. A team brings a microblock to shared memory, and then
// takes each axis in turn, with a thread for each line of nodes. So a thread differentiates in its registers,
// and meets just the two faces at the ends of its line. Those it reads from global memory, one axis ahead.
#pragma once

#include "kernels/cuda/device/loads.cuh"
#include "kernels/hex/line.hpp"
#include "kernels/hex/lobatto.hpp"

namespace dgwave::cuda {

/// A class, with what the kernel has no use for known to the compiler.
template <class C>
DGWAVE_INLINE HexClass narrowed(HexClass of) {
  constexpr StageUse use = C::plan.use;
  const bool brick = use.bricks && ((!use.trilinear && !use.curved) || of.map == HexMap::brick);
  const bool trilinear = use.trilinear && (!use.curved || of.map == HexMap::trilinear);
  return {brick                      ? HexMap::brick
          : trilinear || !use.curved ? HexMap::trilinear
                                     : HexMap::curved,
          use.graded && of.graded, use.damped && of.damped,
          static_cast<unsigned char>(use.stretched ? of.stretched : 0)};
}

/// One thread's line, as HexLineStage asks for it.
template <class C, int Axis>
class ThreadLine {
  using Real = typename C::Real;
  using State = typename C::State;
  static constexpr int count = C::shape.order + 1, fields = C::shape.fields, width = C::layout.node_width;
  static constexpr int step =
      Axis == 0 ? C::layout.run_stride : node_stride(C::shape, Axis) * C::layout.node_bytes;
  static constexpr bool starts_sum = Axis == C::shape.dim - 1;
  /// A row may take wider accesses than its nodes do.
  static constexpr int row_width = access_width(count * C::layout.node_bytes | C::layout.run_stride);
  static constexpr bool by_rows = starts_sum && row_width > width;

 public:
  using Value = Real;
  static constexpr int most_nodes = count;
  static constexpr bool any_medium = false;

  /// `nodes` are the element's, in shared memory.
  DGWAVE_INLINE ThreadLine(const StageArguments& arguments, const typename C::Record& record, char* nodes,
                           int line, const Array<State, 2>& beyond)
      : arguments_(arguments),
        record_(record),
        beyond_(beyond),
        line_(line),
        index_(line_index(constant<C::shape>(), Axis, line)) {
    const int plane = Axis == 0 ? 0 : C::shape.dim == 2 ? index_.fast : index_.slow;
    own_ = nodes + first_node(constant<C::shape>(), Axis, index_) * C::layout.node_bytes +
           plane * C::plan.padding;
    if constexpr (Axis == 0)
      material_ = cuda::read<Real, C::shape.coefficients>(
          advance(arguments.material_table, record.material, sizeof(typename C::Material)));
    couplings_ = {read_coupling<C>(arguments, record.couplings[2 * Axis]),
                  read_coupling<C>(arguments, record.couplings[2 * Axis + 1])};
    data_ = reinterpret_cast<const Real*>(arguments.hex_data) + record.data;
    memory_ = record.memory + line;
  }

  static DGWAVE_INLINE constexpr int nodes() { return count; }
  static DGWAVE_INLINE constexpr Shape shape() { return constant<C::shape>(); }
  [[nodiscard]] DGWAVE_INLINE HexClass of() const { return narrowed<C>(record_.of); }
  static DGWAVE_INLINE Real point(int i) {
    constexpr LobattoLine<Real, count> rule;
    return rule.points[i];
  }
  [[nodiscard]] DGWAVE_INLINE Real place(int axis) const {
    const bool slow = C::shape.dim == 3 && axis == (Axis == 0 ? 1 : 0);
    return read_only(reinterpret_cast<const Real*>(arguments_.face_table) +
                     (slow ? index_.slow : index_.fast));
  }
  static DGWAVE_INLINE void differentiate(Array<Real, count>& values) {
    differentiate_line<Real, count>(values.values);
  }
  static DGWAVE_INLINE Real lift() { return count * (count - 1); }
  static DGWAVE_INLINE Real inverse(Real value) { return reciprocal(value); }
  static DGWAVE_INLINE Real inverse_root(Real value) { return inverse_sqrt(value); }

  [[nodiscard]] DGWAVE_INLINE Real slope() const { return record_.slopes[Axis]; }
  [[nodiscard]] DGWAVE_INLINE Real rate() const { return record_.rates[Axis]; }
  [[nodiscard]] DGWAVE_INLINE Real coefficient() const { return coefficient_of<Real>(arguments_); }
  [[nodiscard]] DGWAVE_INLINE Real shift() const {
    return in_precision<Real>(arguments_.shift_f32, arguments_.shift_f64);
  }
  [[nodiscard]] DGWAVE_INLINE Real datum(int at) const { return read_only(data_ + at); }
  [[nodiscard]] DGWAVE_INLINE Real line_datum(int at, int i) const {
    return read_only(data_ + line_ + at + i * C::shape.face_nodes);
  }
  [[nodiscard]] DGWAVE_INLINE const typename C::Material& material() const { return material_; }
  [[nodiscard]] DGWAVE_INLINE const auto& coupling(int side) const { return couplings_[side]; }
  [[nodiscard]] DGWAVE_INLINE const State& beyond(int side) const { return beyond_[side]; }

  [[nodiscard]] DGWAVE_INLINE Real input_memory(int at, int i) const {
    return read_streaming<Real, 1>(memory_at(arguments_.input_memory, at, i))[0];
  }
  [[nodiscard]] DGWAVE_INLINE Real base_memory(int at, int i) const {
    return read_streaming<Real, 1>(memory_at(arguments_.base_memory, at, i))[0];
  }
  DGWAVE_INLINE void set_memory(int at, int i, Real value) const {
    write_streaming(memory_at(arguments_.output_memory, at, i), Array<Real, 1>{value});
  }

  /// Loads that nothing uses are dropped by the compiler.
  template <unsigned Fields>
  DGWAVE_INLINE void read() {
    if constexpr (by_rows) {
      row_ = cuda::read<Real, count * fields, row_width>(own_);
    } else {
      DGWAVE_UNROLL
      for (int i = 0; i < count; ++i) {
        const State q = cuda::read<Real, fields, width>(own_ + i * step);
        DGWAVE_UNROLL
        for (int k = 0; k < fields; ++k) row_[i * fields + k] = q[k];
      }
    }
  }

  [[nodiscard]] DGWAVE_INLINE State own(int i) const {
    State q;
    DGWAVE_UNROLL
    for (int k = 0; k < fields; ++k) q[k] = row_[i * fields + k];
    return q;
  }

  template <unsigned Fields>
  DGWAVE_INLINE void add(int i, const State& term) {
    if constexpr (by_rows) {
      DGWAVE_UNROLL
      for (int k = 0; k < fields; ++k) row_[i * fields + k] = term[k];
    } else if constexpr (starts_sum) {
      cuda::write<Real, fields, width>(sum_at(i), term);
    } else {
      constexpr int each = width / sizeof(Real);
      DGWAVE_UNROLL
      for (int first = 0; first < fields; first += each) {
        if ((Fields >> first & ((1U << each) - 1)) == 0) continue;
        Array<Real, each> values = cuda::read<Real, each>(sum_at(i) + first * sizeof(Real));
        DGWAVE_UNROLL
        for (int k = 0; k < each; ++k) {
          if ((Fields >> (first + k) & 1) != 0) values[k] += term[first + k];
        }
        cuda::write(sum_at(i) + first * sizeof(Real), values);
      }
    }
  }

  [[nodiscard]] DGWAVE_INLINE State sum(int i) const { return cuda::read<Real, fields, width>(sum_at(i)); }

  /// The input is read again, which frees its registers meanwhile.
  DGWAVE_INLINE void finish(int i, const State& rate) const {
    State result = -coefficient() * rate;
    if (arguments_.base == arguments_.input)
      result = result + cuda::read<Real, fields, width>(own_ + opaque(0, 1) + i * step);
    cuda::write<Real, fields, width>(sum_at(i), result);
  }

  template <unsigned Fields>
  DGWAVE_INLINE void write() const {
    if constexpr (by_rows) cuda::write<Real, count * fields, row_width>(sum_at(0), row_);
  }

 private:
  template <class Byte>
  [[nodiscard]] DGWAVE_INLINE Byte* memory_at(Byte* array, int at, int i) const {
    return array + memory_ * sizeof(Real) + (at + i * C::shape.face_nodes) * static_cast<int>(sizeof(Real));
  }
  [[nodiscard]] DGWAVE_INLINE char* sum_at(int i) const { return own_ + C::layout.buffer_bytes + i * step; }

  const StageArguments& arguments_;
  const typename C::Record& record_;
  const Array<State, 2>& beyond_;
  int line_;
  FaceIndex index_;
  char* own_;
  const Real* data_;
  unsigned long long memory_;
  typename C::Material material_{};
  Array<Array<Coupling<Real>, C::shape.waves>, 2> couplings_;
  Array<Real, count * fields> row_;
};

template <class C>
class HexStage {
  using Real = typename C::Real;
  using Record = typename C::Record;
  using Traces = Array<typename C::State, 2>;
  static constexpr int dim = C::shape.dim, lines = C::shape.face_nodes, elements = C::plan.elements;

 public:
  DGWAVE_INLINE explicit HexStage(const StageArguments& arguments) : arguments_(arguments) {}

  DGWAVE_INLINE void run() {
    int microblock = team_.first_microblock(arguments_);
    if (microblock >= arguments_.end_microblock) return;
    team_.hand_over();
    team_.fetch(arguments_, microblock, team_.memory(), nodes());
    for (int turn = 0; microblock < arguments_.end_microblock; turn ^= 1) {
      const int next = microblock + team_.leap(arguments_);
      // Its copy in shared memory is still on its way.
      const Record& ahead =
          reinterpret_cast<const Record*>(arguments_.records)[microblock * elements + element()];
      const Traces traces = read_traces<dim - 1>(ahead);
      prefetch_arrays(ahead);
      team_.prefetch(arguments_, microblock, next);
      team_.finish_copies(turn);
      const bool near_load = record(0).near_load[0] != 0;
      sweep<dim - 1>(traces);
      team_.hand_over();
      if (next < arguments_.end_microblock) team_.fetch(arguments_, next, team_.memory(), nodes());
      deliver(team_, arguments_, microblock, nodes() + C::layout.buffer_bytes, near_load,
              arguments_.base == arguments_.input);
      microblock = next;
    }
    team_.finish_stores();
  }

 private:
  [[nodiscard]] DGWAVE_INLINE bool has_line() const {
    return elements * lines == C::layout.team_threads || team_.thread() < elements * lines;
  }
  [[nodiscard]] DGWAVE_INLINE unsigned element() const {
    return elements > 1 && has_line() ? team_.thread() / lines : 0;
  }
  [[nodiscard]] DGWAVE_INLINE int line() const { return static_cast<int>(team_.thread() % lines); }
  // Shared memory holds the records, the nodes and the sums, whose place the result takes.
  [[nodiscard]] DGWAVE_INLINE const Record& record(unsigned number) const {
    return reinterpret_cast<const Record*>(team_.memory())[number];
  }
  [[nodiscard]] DGWAVE_INLINE char* nodes() const {
    return team_.memory() + elements * C::layout.record_bytes;
  }

  template <int Axis>
  [[nodiscard]] DGWAVE_INLINE Traces read_traces(const Record& own) const {
    Traces traces;
    DGWAVE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const unsigned link = own.links[2 * Axis + side], turn = own.turns >> 3 * (2 * Axis + side) & 7;
      const int node =
          node_beyond(constant<C::shape>(), line_index(constant<C::shape>(), Axis, line()), link, turn);
      traces[side] = read<Real, C::shape.fields>(
          advance(arguments_.input, cell_of(link), C::layout.element_bytes) + node * C::layout.node_bytes);
    }
    return traces;
  }

  /// Asks L2 for the element's data and memory.
  DGWAVE_INLINE void prefetch_arrays(const Record& own) const {
    if constexpr (C::plan.use != StageUse{.memory = C::plan.use.memory, .beside = C::plan.use.beside}) {
      const HexLayout at = hex_layout(constant<C::shape>(), narrowed<C>(own.of));
      const auto ask = [&](const char* array, unsigned long long start, int first, int end) DGWAVE_LAMBDA {
        constexpr int each = 128 / sizeof(Real);
        DGWAVE_UNROLL_BY(1)
        for (int i = first + line() * each; i < end; i += lines * each)
          prefetch_line(array + (start + i) * sizeof(Real));
      };
      // Of a graded material, the part for the energy is not needed.
      ask(arguments_.hex_data, own.data, at.geometry,
          at.materials + (at.decays > at.materials ? C::shape.responses * C::shape.nodes : 0));
      ask(arguments_.input_memory, own.memory, 0, at.memory);
      if (arguments_.base != arguments_.input) ask(arguments_.base_memory, own.memory, 0, at.memory);
    }
  }

  template <int Axis>
  DGWAVE_INLINE void sweep(const Traces& traces) const {
    const Record& own = record(element());
    Traces next{};
    if constexpr (Axis > 0) next = read_traces<Axis - 1>(own);
    if (has_line()) {
      ThreadLine<C, Axis> mine(arguments_, own, nodes() + element() * C::layout.element_stride, line(),
                               traces);
      HexLineStage<typename C::Physics, Axis, ThreadLine<C, Axis>>(mine).run();
    }
    if constexpr (Axis > 0) {
      team_.sync();
      sweep<Axis - 1>(next);
    }
  }

  const StageArguments& arguments_;
  Team<C> team_;
};

}  // namespace dgwave::cuda
