// SIMD lanes run across the lines of one element, so elements of any class may follow each other.
#include "kernels/cpu/simd_hex.hpp"

#include "kernels/cpu/simd.hpp"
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
/// The sums are [field][node].
template <class Real>
class LineGroup {
 public:
  using Value = typename Simd<Real, DGWAVE_VECTOR_BYTES>::Vector;
  static constexpr int lanes = Simd<Real, DGWAVE_VECTOR_BYTES>::lanes, most_nodes = longest_line;

  LineGroup(const HexData<Real>& data, Real* sums)
      : data_(data), sums_(sums), derivative_(derivative_for<Real>(nodes(), static_cast<Value*>(nullptr))) {}

  /// Spare lanes repeat the last line.
  __attribute__((noinline)) void move_to(int axis, int first_line) {
    const Shape& shape = data_.shape;
    axis_ = axis;
    first_ = first_line;
    count_ = shape.face_nodes - first_ < lanes ? shape.face_nodes - first_ : lanes;
    for (int lane = 0; lane < lanes; ++lane) {
      indices_[lane] = lane < count_ ? line_index(shape, axis, first_ + lane) : indices_[lane - 1];
      starts_[lane] = first_node(shape, axis, indices_[lane]);
    }
  }

  [[nodiscard]] DGWAVE_INLINE int nodes() const { return data_.shape.order + 1; }
  [[nodiscard]] DGWAVE_INLINE const Shape& shape() const { return data_.shape; }
  [[nodiscard]] DGWAVE_INLINE HexClass of() const { return data_.of; }
  [[nodiscard]] DGWAVE_INLINE Value point(int i) const { return all(data_.points[i]); }
  [[nodiscard]] __attribute__((noinline)) Value place(int axis) const {
    const bool slow = data_.shape.dim == 3 && axis == (axis_ == 0 ? 1 : 0);
    Value values{};
    for (int lane = 0; lane < lanes; ++lane)
      values[lane] = data_.points[slow ? indices_[lane].slow : indices_[lane].fast];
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

  /// Of the fields that have a bit: [node][field] of the lines, and then of the two nodes beyond.
  __attribute__((noinline)) void gather(unsigned own_fields, unsigned other_fields, Value* to) const {
    const Shape& shape = data_.shape;
    const int fields = shape.fields;
    const auto copy = [&](const Real* from, const Array<int, lanes>& nodes, unsigned wanted, Value* node) {
      for (; wanted != 0; wanted &= wanted - 1) {
        const int field = __builtin_ctz(wanted);
        Value values{};
        _Pragma("GCC unroll 16") for (int lane = 0; lane < lanes; ++lane) values[lane] =
            from[nodes[lane] + field];
        node[field] = values;
      }
    };
    Array<int, lanes> offsets;
    for (int lane = 0; lane < lanes; ++lane) offsets[lane] = starts_[lane] * fields;
    const Real* own = data_.input + data_.element * shape.nodes * fields;
    const std::ptrdiff_t stride = std::ptrdiff_t{node_stride(shape, axis_)} * fields;
    for (int i = 0; i < nodes(); ++i, to += fields) copy(own + i * stride, offsets, own_fields, to);
    for (int face = 2 * axis_; face < 2 * axis_ + 2; ++face, to += fields) {
      for (int lane = 0; lane < lanes; ++lane)
        offsets[lane] = node_beyond(shape, indices_[lane], data_.links[face], data_.turns[face]) * fields;
      copy(data_.input + std::size_t{cell_of(data_.links[face])} * shape.nodes * fields, offsets,
           other_fields, to);
    }
  }

  /// `terms` is [node][field].
  __attribute__((noinline)) void add_to_sums(unsigned wanted, const Value* terms) const {
    const Shape& shape = data_.shape;
    const int stride = node_stride(shape, axis_), count = count_, length = nodes(), fields = shape.fields;
    for (; wanted != 0; wanted &= wanted - 1) {
      const int field = __builtin_ctz(wanted);
      for (int lane = 0; lane < count; ++lane) {
        Real* to = sums_ + field * shape.nodes + starts_[lane];
        const Real* from = reinterpret_cast<const Real*>(terms + field) + lane;
        for (int i = 0; i < length; ++i, to += stride, from += fields * lanes) *to += *from;
      }
    }
  }

  /// From -q_t. Along the first axis, neighbouring lanes have neighbouring nodes.
  template <int Fields>
  __attribute__((noinline)) void step(const Value* rates) const {
    const Real coefficient = data_.coefficient;
    for (int i = 0; i < nodes(); ++i, rates += Fields) {
      const std::size_t first = (data_.element * data_.shape.nodes + place_of(0, i)) * Fields;
      const Real *base = data_.base + first, *from = reinterpret_cast<const Real*>(rates);
      Real* output = data_.output + first;
      for (int lane = 0, count = count_; lane < count; ++lane, base += Fields, output += Fields) {
        Array<Real, Fields> values;
        DGWAVE_UNROLL
        for (int k = 0; k < Fields; ++k) values[k] = base[k] - coefficient * from[k * lanes + lane];
        __builtin_memcpy(output, &values, sizeof values);
      }
    }
  }

  [[nodiscard]] DGWAVE_INLINE const HexData<Real>& data() const { return data_; }
  [[nodiscard]] DGWAVE_INLINE int axis() const { return axis_; }
  [[nodiscard]] DGWAVE_INLINE Value sum_of(int field, int i) const {
    Value value;
    __builtin_memcpy(&value, sums_ + place_of(field * data_.shape.nodes, i), sizeof value);
    return value;
  }

 private:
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
  Array<FaceIndex, lanes> indices_{};
  Array<int, lanes> starts_{};  // nodes
};

template <class Physics, class Real>
class SimdLines : public LineGroup<Real> {
 public:
  using typename LineGroup<Real>::Value;
  using State = Array<Value, Physics::fields>;
  using LineGroup<Real>::LineGroup;

  template <unsigned Fields>
  DGWAVE_INLINE void read() {
    const bool pointwise = this->axis() == 0 && (Physics::lossy || this->of().damped);
    this->gather(pointwise ? (1U << Physics::fields) - 1 : Fields, Fields, states_[0].values);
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

  template <unsigned Fields>
  DGWAVE_INLINE void add(int i, const State& term) {
    DGWAVE_UNROLL
    for (int k = 0; k < Physics::fields; ++k) {
      if ((Fields >> k & 1) != 0) results_[i][k] = term[k];
    }
  }
  [[nodiscard]] DGWAVE_INLINE State sum(int i) const {
    State values;
    DGWAVE_UNROLL
    for (int k = 0; k < Physics::fields; ++k) values[k] = this->sum_of(k, i);
    return values;
  }
  DGWAVE_INLINE void finish(int i, const State& rate) { results_[i] = rate; }
  template <unsigned Fields>
  DGWAVE_INLINE void write() const {
    if (this->axis() > 0) return this->add_to_sums(Fields, results_[0].values);
    this->template step<Physics::fields>(results_[0].values);
  }

 private:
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
    HexLineStage<Physics, Axis, SimdLines<Physics, Real>>(lines).run();
  }
  if constexpr (Axis > 0) sweep<Physics, Axis - 1>(lines);
}

}  // namespace

template <int VectorBytes, class Real>
void simd_hex(const HexData<Real>& data, Real* sums) {
  __builtin_memset(sums, 0, sizeof(Real) * data.shape.nodes * data.shape.fields);
  with_physics(data.shape.equation, data.shape.dim, [&]<class Physics>(Physics) {
    SimdLines<Physics, Real> lines(data, sums);
    sweep<Physics, Physics::dim - 1>(lines);
  });
}

template void simd_hex<DGWAVE_VECTOR_BYTES>(const HexData<float>&, float*);
template void simd_hex<DGWAVE_VECTOR_BYTES>(const HexData<double>&, double*);

}  // namespace dgwave::cpu
