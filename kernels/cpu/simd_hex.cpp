// SIMD lanes run across the lines of one element, so elements of any class may follow each other.
#include "kernels/cpu/simd_hex.hpp"

#include "kernels/cpu/simd_brick.hpp"
#include "kernels/cpu/simd_rows.hpp"
#include "kernels/hex/line.hpp"
#include "kernels/hex/lobatto.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave::cpu {
namespace {

constexpr int longest_line = max_order + 1;

template <class Real, int Count = longest_line, class Vector>
auto derivative_for(int count, Vector* /*type*/) -> void (*)(Vector*) {
  if constexpr (Count > 2) {
    if (count < Count) return derivative_for<Real, Count - 1>(count, static_cast<Vector*>(nullptr));
  }
  return [](Vector* line) { differentiate_line<Real, Count>(line); };
}

/// As many lines along one axis as a vector has lanes: all that moves their values, whatever the equation.
/// The sums are [node][field], like the states.
template <class Real>
class LineGroup {
 public:
  using Value = typename Simd<Real, DGWAVE_VECTOR_BYTES>::Vector;
  static constexpr int lanes = Simd<Real, DGWAVE_VECTOR_BYTES>::lanes, most_nodes = longest_line;

  LineGroup(const HexData<Real>& data, Real* sums)
      : data_(data), sums_(sums), derivative_(derivative_for<Real>(nodes(), static_cast<Value*>(nullptr))) {}

  /// Spare lanes repeat the last line.
  DGWAVE_INLINE void move_to(int axis, int first_line) {
    axis_ = axis;
    first_ = first_line;
    count_ = data_.shape.face_nodes - first_ < lanes ? data_.shape.face_nodes - first_ : lanes;
  }

  /// Each axis asks for one array, in as many parts as it has groups: the processor does not foresee strides
  /// so long.
  __attribute__((noinline)) void prefetch() const {
    const Shape& shape = data_.shape;
    const std::size_t row = std::size_t{1} * nodes() * shape.fields, size = row * shape.face_nodes;
    const Real* array = axis_ == 0 ? data_.input + size : axis_ == 1 ? data_.output : data_.base;
    array += data_.element * size + first_ * row;
    for (std::size_t i = 0; i < count_ * row; i += 64 / sizeof(Real)) __builtin_prefetch(array + i, 0, 2);
    if (axis_ == 0) return;
    for (int face = 2 * axis_ - 2; face < 2 * axis_; ++face) {
      const int* offsets = data_.face_offsets +
                           face_offsets_at(shape, axis_ - 1, face_of(data_.links[face]), data_.turns[face]);
      for (int line = first_; line < first_ + count_; line += 2)
        __builtin_prefetch(data_.input + cell_of(data_.links[face]) * size + offsets[line], 0, 2);
    }
  }

  [[nodiscard]] DGWAVE_INLINE int nodes() const { return data_.shape.order + 1; }
  [[nodiscard]] DGWAVE_INLINE const Shape& shape() const { return data_.shape; }
  [[nodiscard]] DGWAVE_INLINE HexClass of() const { return data_.of; }
  [[nodiscard]] DGWAVE_INLINE Value point(int i) const { return all(data_.points[i]); }
  [[nodiscard]] __attribute__((noinline)) Value place(int axis) const {
    const bool slow = data_.shape.dim == 3 && axis == (axis_ == 0 ? 1 : 0);
    Value values{};
    for (int lane = 0; lane < lanes; ++lane) {
      const FaceIndex index = line_index(shape(), axis_, first_ + (lane < count_ ? lane : count_ - 1));
      values[lane] = data_.points[slow ? index.slow : index.fast];
    }
    return values;
  }
  DGWAVE_INLINE void differentiate(Array<Value, most_nodes>& values) const { derivative_(values.values); }
  [[nodiscard]] DGWAVE_INLINE Value lift() const { return all(static_cast<Real>(nodes() * (nodes() - 1))); }
  [[nodiscard]] DGWAVE_INLINE Value datum(int at) const { return all(data_.data[at]); }
  [[nodiscard]] DGWAVE_INLINE Value slope() const { return datum(hex_layout(shape(), of()).slopes + axis_); }
  [[nodiscard]] DGWAVE_INLINE Value rate() const { return datum(hex_layout(shape(), of()).rates + axis_); }
  [[nodiscard]] DGWAVE_INLINE Value coefficient() const { return all(data_.coefficient); }
  [[nodiscard]] DGWAVE_INLINE Value shift() const { return all(data_.shift); }
  [[nodiscard]] DGWAVE_INLINE Value line_datum(int at, int i) const {
    return load(data_.data + place_of(at, i));
  }
  [[nodiscard]] DGWAVE_INLINE Value input_memory(int at, int i) const {
    return load(data_.input_memory + place_of(at, i));
  }
  [[nodiscard]] DGWAVE_INLINE Value base_memory(int at, int i) const {
    return load(data_.base_memory + place_of(at, i));
  }
  DGWAVE_INLINE void set_memory(int at, int i, const Value& value) const {
    Real* to = data_.output_memory + place_of(at, i);
    if (count_ == lanes) return static_cast<void>(__builtin_memcpy(to, &value, sizeof value));
    store_part(to, value);
  }
  static DGWAVE_INLINE Value inverse(const Value& value) { return 1 / value; }
  static DGWAVE_INLINE Value inverse_root(Value value) {
    for (int lane = 0; lane < lanes; ++lane) value[lane] = static_cast<Real>(__builtin_sqrt(value[lane]));
    return 1 / value;
  }

 protected:
  static DGWAVE_INLINE Value all(Real value) { return value - Value{}; }
  [[nodiscard]] DGWAVE_INLINE int place_of(int at, int i) const {
    return at + i * data_.shape.face_nodes + first_;
  }
  [[nodiscard]] DGWAVE_INLINE Value load(const Real* from) const {
    if (count_ < lanes) return load_part(from);
    Value value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
  }

  /// Of the element's fields that have a bit, and perhaps of others: [node][field].
  template <int Fields, int First = 0>
  __attribute__((noinline)) void gather(const Real* from, const int* offsets, int count, unsigned wanted,
                                        Value* to) const {
    constexpr int width = widest(Fields - First);
    using Some = Rows<Real, DGWAVE_VECTOR_BYTES, width>;
    const Offsets own = held(offsets);
    const std::ptrdiff_t stride = stride_of(Fields);
    for (int i = 0; i < count && (wanted >> First & ((1U << width) - 1)) != 0; ++i) {
      const auto columns = Some::transposed(Some::load(from + First + i * stride, own.values));
      DGWAVE_UNROLL
      for (int k = 0; k < width; ++k) to[i * Fields + First + k] = columns[k];
    }
    if constexpr (First + width < Fields) gather<Fields, First + width>(from, offsets, count, wanted, to);
  }

  /// The inverse, which `adds` to `base` or ignores it.
  template <int Fields, int First = 0>
  __attribute__((noinline)) void scatter(const Value* from, unsigned wanted, bool adds, const Real* base,
                                         Real* to) const {
    constexpr int width = widest(Fields - First);
    using Some = Rows<Real, DGWAVE_VECTOR_BYTES, width>;
    const Offsets own = held(starts());
    const std::ptrdiff_t stride = stride_of(Fields);
    for (int i = 0, count = nodes(); i < count && (wanted >> First & ((1U << width) - 1)) != 0; ++i) {
      typename Some::Square square;
      DGWAVE_UNROLL
      for (int k = 0; k < width; ++k) square[k] = from[i * Fields + First + k];
      square = Some::transposed(square);
      if (adds) square = square + Some::load(base + First + i * stride, own.values);
      Some::store(to + First + i * stride, own.values, square);
    }
    if constexpr (First + width < Fields) scatter<Fields, First + width>(from, wanted, adds, base, to);
  }

  /// Where the lines meet a face of an element that is turned so.
  [[nodiscard]] DGWAVE_INLINE const int* offsets_on(int face, int turn) const {
    return data_.face_offsets + face_offsets_at(data_.shape, axis_, face, turn) + first_;
  }
  [[nodiscard]] DGWAVE_INLINE const int* starts() const { return offsets_on(2 * axis_, 0); }
  [[nodiscard]] DGWAVE_INLINE Real* sums() const { return sums_; }
  [[nodiscard]] DGWAVE_INLINE const HexData<Real>& data() const { return data_; }
  [[nodiscard]] DGWAVE_INLINE int axis() const { return axis_; }

 private:
  using Offsets = Array<int, lanes>;

  /// A copy, which no store can change.
  static DGWAVE_INLINE Offsets held(const int* offsets) {
    Offsets copy;
    __builtin_memcpy(&copy, offsets, sizeof copy);
    return copy;
  }
  static DGWAVE_INLINE constexpr int widest(int fields) {
    return fields >= 4 && lanes >= 4 ? 4 : fields >= 2 ? 2 : 1;
  }
  [[nodiscard]] DGWAVE_INLINE int stride_of(int fields) const {
    return node_stride(data_.shape, axis_) * fields;
  }

  [[nodiscard]] __attribute__((noinline)) Value load_part(const Real* from) const {
    Value values{};
    _Pragma("GCC unroll 16") for (int lane = 0; lane < lanes; ++lane) values[lane] =
        from[lane < count_ ? lane : count_ - 1];
    return values;
  }
  __attribute__((noinline)) void store_part(Real* to, const Value& value) const {
    for (int lane = 0; lane < count_; ++lane) to[lane] = value[lane];
  }

  const HexData<Real>& data_;
  Real* sums_;
  void (*derivative_)(Value*);
  int axis_ = 0, first_ = 0, count_ = 0;
};

template <class Physics, class Real>
class SimdLines : public LineGroup<Real> {
 public:
  using typename LineGroup<Real>::Value;
  using State = Array<Value, Physics::fields>;
  using LineGroup<Real>::LineGroup;
  static constexpr bool any_medium = true;

  template <unsigned Fields>
  DGWAVE_INLINE void read() {
    const bool pointwise = this->axis() == 0 && (Physics::lossy || this->of().damped);
    const HexData<Real>& data = this->data();
    this->template gather<fields>(data.input + start_of(data.element), this->starts(), this->nodes(),
                                  pointwise ? all_fields : Fields, states_[0].values);
    for (int side = 0; side < 2; ++side) {
      const int face = 2 * this->axis() + side;
      this->template gather<fields>(data.input + start_of(cell_of(data.links[face])),
                                    this->offsets_on(face_of(data.links[face]), data.turns[face]), 1, Fields,
                                    states_[this->nodes() + side].values);
    }
    if (this->axis() == 0)
      this->template gather<fields>(this->sums(), this->starts(), this->nodes(), all_fields,
                                    results_[0].values);
  }
  [[nodiscard]] DGWAVE_INLINE const State& own(int i) const { return states_[i]; }
  [[nodiscard]] DGWAVE_INLINE const State& beyond(int side) const { return states_[this->nodes() + side]; }
  [[nodiscard]] DGWAVE_INLINE Array<Coupling<Value>, Physics::waves> coupling(int side) const {
    const std::size_t row = this->data().couplings[2 * this->axis() + side];
    return __builtin_bit_cast(
        Array<Coupling<Value>, Physics::waves>,
        everywhere<4 * Physics::waves>(this->data().coupling_table + row * 4 * Physics::waves));
  }
  [[nodiscard]] DGWAVE_INLINE auto material() const {
    return everywhere<Physics::coefficients>(this->data().material);
  }
  [[nodiscard]] __attribute__((noinline)) State respond_anisotropic(int at, int i, const State& t) const {
    Array<Value, Anisotropic<Physics>::responses> row;
    for (int k = 0; k < Anisotropic<Physics>::responses; ++k)
      row[k] = this->of().graded ? this->line_datum(at + k * this->shape().nodes, i)
                                 : this->all(this->data().material[k]);
    return Anisotropic<Physics>::respond(row, t);
  }

  template <unsigned Fields>
  DGWAVE_INLINE void add(int i, const State& term) {
    results_[i] = term;
  }
  [[nodiscard]] DGWAVE_INLINE State sum(int i) const { return results_[i]; }
  DGWAVE_INLINE void finish(int i, const State& rate) { results_[i] = -this->coefficient() * rate; }
  template <unsigned Fields>
  DGWAVE_INLINE void write() const {
    const HexData<Real>& data = this->data();
    const bool first = this->axis() == Physics::dim - 1, last = this->axis() == 0;
    this->template scatter<fields>(results_[0].values, first || last ? all_fields : Fields, !first,
                                   last ? data.base + start_of(data.element) : this->sums(),
                                   last ? data.output + start_of(data.element) : this->sums());
  }

 private:
  static constexpr int fields = Physics::fields;
  static constexpr unsigned all_fields = (1U << fields) - 1;

  [[nodiscard]] DGWAVE_INLINE std::size_t start_of(std::size_t element) const {
    return element * this->shape().nodes * fields;
  }

  template <int Count>
  static DGWAVE_INLINE Array<Value, Count> everywhere(const Real* from) {
    Array<Value, Count> values;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = LineGroup<Real>::all(from[i]);
    return values;
  }

  Array<State, longest_line + 2> states_;
  Array<State, longest_line> results_;
};

template <class Physics, int Axis, class Real>
__attribute__((noinline)) void sweep(SimdLines<Physics, Real>& lines) {
  for (int first = 0; first < lines.shape().face_nodes; first += lines.lanes) {
    lines.move_to(Axis, first);
    lines.prefetch();
    HexLineStage<Physics, Axis, SimdLines<Physics, Real>>(lines).run();
  }
  if constexpr (Axis > 0) sweep<Physics, Axis - 1>(lines);
}

}  // namespace

template <int VectorBytes, class Real>
void simd_hex(const HexData<Real>& data, Real* sums) {
  if (step_acoustic_brick<Real, VectorBytes>(data, sums)) return;
  with_physics(data.shape.equation, data.shape.dim, [&]<class Physics>(Physics) {
    SimdLines<Physics, Real> lines(data, sums);
    sweep<Physics, Physics::dim - 1>(lines);
  });
}

template void simd_hex<DGWAVE_VECTOR_BYTES>(const HexData<float>&, float*);
template void simd_hex<DGWAVE_VECTOR_BYTES>(const HexData<double>&, double*);

}  // namespace dgwave::cpu
