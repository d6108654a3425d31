// One axis's part of a stage, on one line of a hexahedron's nodes. The CPU and the GPU both instantiate it;
// kernels/reference/hex.cpp has the formulas in their plain form.
//
// The axes go from the last to the first. Each adds its term to a sum, and the first turns that into the
// rate. A Line provides:
//
//   Value, most_nodes, nodes()     its number type, and the nodes of a line
//   of(), shape()                  HexClass and Shape
//   point(i), place(axis)          coordinates: of a node along the line, and of the line on another axis
//   read<Fields>()                 comes first; Fields has a bit for each that own and beyond must hold
//   own(i), beyond(side)           states, with coupling(side) between them
//   differentiate(values), lift()  as in lobatto.hpp
//   slope(), rate(), datum(at)     the element's data; line_datum(at, i) is that of [node of the line][line]
//   material()                     the element's own row
//   any_medium                     whether Physics is isotropic whatever the shape; then it has
//   respond_anisotropic input_memory(at, i), base_memory(at, i), set_memory(at, i, value), coefficient(),
//   shift() add<Fields>(i, term)           to the sum; or on the first axis, sum(i) and then finish(i, -q_t)
//   write<Fields>()                comes last
//
// A Value has a lane for each line that the thread serves.
#pragma once

#include "kernels/hex/layout.hpp"
#include "kernels/physics/pml.hpp"
#include "kernels/physics/products.hpp"

namespace dgwave {

template <class Products>
constexpr bool is_curl = false;
template <>
inline constexpr bool is_curl<CurlProducts> = true;

template <class Physics, int Axis, class Line>
class HexLineStage {
  using T = typename Line::Value;
  static constexpr int dim = Physics::dim, fields = Physics::fields, pairs = Physics::Products::channels / 2;
  static constexpr int us = Physics::Products::fed_fields, first_u = Physics::Products::first_fed;
  static constexpr bool covariant = is_curl<typename Physics::Products>;
  static constexpr int derivatives = covariant ? 4 : 2 * us;  // on a line of a general hexahedron
  using State = Array<T, fields>;
  using Vector = Array<T, dim>;
  using Values = Array<T, Line::most_nodes>;

  static DGWAVE_INLINE constexpr unsigned fields_along() {
    unsigned bits = 0;
    for (int i = 0; i < fields; ++i) bits |= Physics::wave_along(Axis, i) >= 0 ? 1U << i : 0;
    return bits;
  }
  static constexpr unsigned all_fields = (1U << fields) - 1, carried = fields_along();

 public:
  DGWAVE_INLINE explicit HexLineStage(Line& line)
      : line_(line), of_(line.of()), at_(hex_layout(line.shape(), of_)) {}

  DGWAVE_INLINE void run() {
    if (of_.map == HexMap::trilinear) read_tangents();
    if (of_.map == HexMap::brick || of_.stretches(Axis)) {
      run_aligned();
    } else {
      run_general();
    }
  }

 private:
  /// Those along the other axes change linearly along the line.
  DGWAVE_INLINE void read_tangents() {
    const auto coefficient = [&](int corner) DGWAVE_LAMBDA {
      Vector values;
      DGWAVE_UNROLL
      for (int i = 0; i < dim; ++i) values[i] = line_.datum(at_.geometry + corner * dim + i);
      return values;
    };
    const auto edge = [&](int corner, int across) DGWAVE_LAMBDA {
      if constexpr (dim == 2) return coefficient(corner);
      return coefficient(corner) + line_.place(across) * coefficient(corner | bit_of(across));
    };
    constexpr int next = (Axis + 1) % dim, last = (Axis + 2) % dim;
    starts_ = {edge(bit_of(next), last), edge(bit_of(last), next)};
    changes_ = {edge(bit_of(next) | bit_of(Axis), last), edge(bit_of(last) | bit_of(Axis), next)};
    if constexpr (Axis == 0)
      along_ = edge(bit_of(0), last) + line_.place(next) * edge(bit_of(0) | bit_of(next), last);
  }

  static DGWAVE_INLINE constexpr int bit_of(int axis) { return 1 << (dim - 1 - axis); }

  [[nodiscard]] DGWAVE_INLINE Vector stored_vector(int number, int i) const {
    Vector values;
    DGWAVE_UNROLL
    for (int k = 0; k < dim; ++k)
      values[k] = line_.line_datum(at_.geometry + (number * dim + k) * line_.shape().nodes, i);
    return values;
  }

  /// Along the next axis, or the one after it.
  [[nodiscard]] DGWAVE_INLINE Vector tangent(int which, int i) const {
    if (covariant && of_.map == HexMap::curved) return stored_vector(2 * Axis + which, i);
    return starts_[which] + line_.point(i) * changes_[which];
  }

  [[nodiscard]] DGWAVE_INLINE Vector metric(int i) const {
    if (!covariant && of_.map == HexMap::curved) return stored_vector(Axis, i);
    return metric_from(Axis, tangent(0, i), tangent(1, i));
  }

  /// Where the metric is constant and points along the axis, each pair of fields is stepped by itself.
  DGWAVE_INLINE void run_aligned() {
    line_.template read<carried>();
    Array<Values, 2 * pairs> terms;
    add_pairs<0>(terms, of_.map == HexMap::brick ? line_.slope() : metric(0)[Axis]);
    DGWAVE_UNROLL_LINE
    for (int i = 0; i < line_.nodes(); ++i) take<carried>(i, state_of<0>(terms, i, State{}));
    line_.template write<carried>();
  }

  template <int Number>
  DGWAVE_INLINE void add_pairs(Array<Values, 2 * pairs>& terms, const T& slope) const {
    constexpr FieldPair pair = field_pair<Physics>(Axis, Number);
    // Each field's term is the other's derivative.
    Values &flows = terms[2 * Number], &forces = terms[2 * Number + 1];
    const T factor = pair.sign > 0 ? slope : -slope;
    DGWAVE_UNROLL_LINE
    for (int i = 0; i < line_.nodes(); ++i) {
      forces[i] = factor * line_.own(i)[pair.force];
      flows[i] = factor * line_.own(i)[pair.flow];
    }
    line_.differentiate(forces);
    line_.differentiate(flows);
    DGWAVE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int i = side * (line_.nodes() - 1);
      const bool outwards = (side == 1) == (pair.sign > 0);
      const Coupling<T> coupling = line_.coupling(side)[pair.wave];
      const T force = line_.own(i)[pair.force] - line_.beyond(side)[pair.force];
      const T jump = line_.own(i)[pair.flow] - line_.beyond(side)[pair.flow], flow = outwards ? jump : -jump;
      const T lift = line_.lift() * slope;
      forces[i] += (outwards ? lift : -lift) * coupling.force(force, flow);
      flows[i] += lift * coupling.flow(force, flow);
    }
    if (of_.stretches(Axis)) stretch(terms, 2 * Number);
    if constexpr (Number + 1 < pairs) add_pairs<Number + 1>(terms, slope);
  }

  /// Of two channels. All their reads come first, so that they wait together.
  DGWAVE_INLINE void stretch(Array<Values, 2 * pairs>& terms, int first) const {
    const auto place = [&](int k) DGWAVE_LAMBDA {
      return (of_.stretched_before(Axis) * 2 * pairs + first + k) * line_.shape().nodes;
    };
    Array<Values, 2> memories, bases;
    DGWAVE_UNROLL
    for (int k = 0; k < 2; ++k) {
      DGWAVE_UNROLL_LINE
      for (int i = 0; i < line_.nodes(); ++i) {
        memories[k][i] = line_.input_memory(place(k), i);
        bases[k][i] = line_.base_memory(place(k), i);
      }
    }
    const T rate = line_.coefficient() * line_.rate(), shift = line_.coefficient() * line_.shift();
    DGWAVE_UNROLL
    for (int k = 0; k < 2; ++k) {
      DGWAVE_UNROLL_LINE
      for (int i = 0; i < line_.nodes(); ++i) {
        T& term = terms[first + k][i];
        term += memories[k][i];
        line_.set_memory(place(k), i, bases[k][i] - (shift * memories[k][i] + rate * term));
      }
    }
  }

  template <int Number>
  static DGWAVE_INLINE State state_of(const Array<Values, 2 * pairs>& terms, int i, State state) {
    if constexpr (Number == pairs) {
      return state;
    } else {
      constexpr FieldPair pair = field_pair<Physics>(Axis, Number);
      state[pair.force] = terms[2 * Number][i];
      state[pair.flow] = terms[2 * Number + 1][i];
      return state_of<Number + 1>(terms, i, state);
    }
  }

  /// What is differentiated: the covariant components; or the fields u as they are, and the others after they
  /// have met the metric.
  [[nodiscard]] DGWAVE_INLINE Array<T, derivatives> project(int i, const State& q) const {
    if constexpr (covariant) {
      const Vector next = tangent(0, i), last = tangent(1, i), e = slice<0, 3>(q), h = slice<3, 3>(q);
      return {dot(next, e), dot(last, e), dot(next, h), dot(last, h)};
    } else {
      return concatenate(slice<first_u, us>(Physics::flux(metric(i), q)), slice<first_u, us>(q));
    }
  }

  [[nodiscard]] DGWAVE_INLINE State term_from(const Array<Values, derivatives>& slopes, int i) const {
    if constexpr (covariant) {
      const Vector next = tangent(0, i), last = tangent(1, i);
      return concatenate(slopes[3][i] * next - slopes[2][i] * last,
                         slopes[0][i] * last - slopes[1][i] * next);
    } else {
      State of_u{};
      DGWAVE_UNROLL
      for (int k = 0; k < us; ++k) of_u[first_u + k] = slopes[us + k][i];
      State term = Physics::flux(metric(i), of_u);
      DGWAVE_UNROLL
      for (int k = 0; k < us; ++k) term[first_u + k] = slopes[k][i];
      return term;
    }
  }

  DGWAVE_INLINE void run_general() {
    line_.template read<all_fields>();
    Array<Values, derivatives> channels;
    DGWAVE_UNROLL_LINE
    for (int i = 0; i < line_.nodes(); ++i) {
      const Array<T, derivatives> values = project(i, line_.own(i));
      DGWAVE_UNROLL
      for (int k = 0; k < derivatives; ++k) channels[k][i] = values[k];
    }
    DGWAVE_UNROLL
    for (int k = 0; k < derivatives; ++k) line_.differentiate(channels[k]);
    DGWAVE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int i = side * (line_.nodes() - 1);
      const Vector across = metric(i);
      const T inverse = line_.inverse_root(dot(across, across));
      const Array<T, derivatives> change =
          project(i, Physics::upwind(line_.coupling(side), (side == 1 ? inverse : -inverse) * across,
                                     line_.own(i) - line_.beyond(side)));
      DGWAVE_UNROLL
      for (int k = 0; k < derivatives; ++k)
        channels[k][i] += (side == 1 ? line_.lift() : -line_.lift()) * change[k];
    }
    DGWAVE_UNROLL_LINE
    for (int i = 0; i < line_.nodes(); ++i) take<all_fields>(i, term_from(channels, i));
    line_.template write<all_fields>();
  }

  /// With the loss.
  [[nodiscard]] DGWAVE_INLINE State respond(int i, const State& sum) const {
    if constexpr (Line::any_medium) {
      if (line_.shape().anisotropic) return line_.respond_anisotropic(at_.materials, i, sum);
    }
    Array<T, Physics::coefficients> material = line_.material();
    DGWAVE_UNROLL
    for (int k = 0; k < Physics::coefficients; ++k) {
      if (of_.graded) material[k] = line_.line_datum(at_.materials + k * line_.shape().nodes, i);
    }
    State rate = Physics::respond(material, sum);
    if constexpr (Physics::lossy) rate = rate + Physics::loss(material, line_.own(i));
    return rate;
  }

  template <unsigned Fields>
  DGWAVE_INLINE void take(int i, const State& term) const {
    if constexpr (Axis > 0) {
      line_.template add<Fields>(i, term);
    } else {
      State sum = line_.sum(i);
      DGWAVE_UNROLL
      for (int k = 0; k < fields; ++k) {
        if ((Fields >> k & 1) != 0) sum[k] += term[k];
      }
      if (of_.map == HexMap::trilinear) sum = line_.inverse(dot(metric(i), along_)) * sum;
      if (of_.map == HexMap::curved) sum = line_.line_datum(at_.inverse_volumes, i) * sum;
      State rate = respond(i, sum);
      if (of_.damped) rate = rate + decay<Physics>(line_.line_datum(at_.decays, i), line_.own(i));
      line_.finish(i, rate);
    }
  }

  Line& line_;
  HexClass of_;
  HexLayout at_;
  Array<Vector, 2> starts_{}, changes_{};  // of a trilinear map's tangents along the next two axes
  Vector along_{};                         // its tangent along the first axis
};

}  // namespace dgwave
