// A stage for one batch of the elements that are integrated by cubature. The CPU and
// the GPU both instantiate it; kernels/reference/cubature.cpp has the formulas in their plain form.
//
// It is a chain of small dense products, each of which ends in some work at every point. A Team provides:
//
//   Value, layout(), element(), of()   its number type, StageLayout, ElementLayout and CubatureClass
//   each(count, work)                  calls work(lane, item)
//   product<C>(rows, terms, finish)    terms(tile) adds products to C channels; then finish(lane, row, sums)
//   sync()                             makes what those wrote to slot(lane, number) visible
//
// and the batch's arrays, by lane.
#pragma once

#include "kernels/cubature/layout.hpp"
#include "kernels/physics/stretching.hpp"

namespace dgwave {

template <class Physics, class Team>
class CubatureStage {
  using T = typename Team::Value;
  static constexpr int dim = Physics::dim, faces = dim + 1, fields = Physics::fields;
  static constexpr int channels = Physics::Products::channels;
  static constexpr int us = Physics::Products::fed_fields, first_u = Physics::Products::first_fed;
  static constexpr int ws = fields - us, first_w = first_u == 0 ? us : 0;
  using State = Array<T, fields>;
  using Vector = Array<T, dim>;

 public:
  DGWAVE_INLINE explicit CubatureStage(Team& team) : team_(team) {}

  DGWAVE_INLINE void run() {
    const CubatureKind kind = team_.of().kind;
    if (team_.of().damped != 0) add_decay();
    if (kind == CubatureKind::curved) load_curved();
    // One term for each stretched axis, and one for the rest together.
    DGWAVE_UNROLL_BY(1)
    for (axis_ = 0; axis_ <= dim; ++axis_) {
      axes_ = axis_ < dim ? team_.of().axes & 1 << axis_ : (1 << dim) - 1 - team_.of().axes;
      if (axes_ == 0) continue;
      if (kind == CubatureKind::curved) {
        add_curved_term();
      } else if (axis_ < dim) {
        add_straight_term<channels>();
      } else {
        add_straight_term<fields>();
      }
      started_ = true;
      ++stretch_;
    }
    team_.template product<fields>(
        at().nodes,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().projection, at().sums); },
        [&](int lane, int node, const State& sum)
            DGWAVE_LAMBDA { team_.finish(lane, node, -sum); });
    team_.sync();
  }

 private:
  [[nodiscard]] DGWAVE_INLINE decltype(auto) at() const { return team_.layout(); }

  template <int Count>
  [[nodiscard]] DGWAVE_INLINE Array<T, Count> data(int lane, int first, int stride = 1) const {
    Array<T, Count> values;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = team_.datum(lane, first + i * stride);
    return values;
  }

  template <int Count>
  DGWAVE_INLINE void put(int lane, Slots slots, int row, const Array<T, Count>& values) const {
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) team_.slot(lane, slots.first + i * slots.stride + row) = values[i];
  }

  /// Adds to -q_t at a point, which no other thread touches.
  DGWAVE_INLINE void add(int lane, int point, State value) const {
    const Slots sums = at().sums;
    if (started_) {
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i) value[i] += team_.slot(lane, sums.first + i * sums.stride + point);
    }
    put(lane, sums, point, value);
  }

  /// The part of a vector along the axes in hand.
  [[nodiscard]] DGWAVE_INLINE Vector along(Vector vector) const {
    DGWAVE_UNROLL
    for (int i = 0; i < dim; ++i) vector[i] = (axes_ >> i & 1) != 0 ? vector[i] : T{};
    return vector;
  }

  /// A(outward) (q* - q + more), for the axes in hand.
  template <class More>
  [[nodiscard]] DGWAVE_INLINE State face_flux(int lane, int face, const Vector& outward, const Vector& normal,
                                              const State& jump, const More& plus_more) const {
    Array<Coupling<T>, Physics::waves> coupling;
    DGWAVE_UNROLL
    for (int wave = 0; wave < Physics::waves; ++wave) {
      const auto row = data<4>(lane, team_.element().couplings + 4 * (face * Physics::waves + wave));
      coupling[wave] = {row[0], row[1], row[2], row[3]};
    }
    if (team_.of().axes == 0) return Physics::flux(outward, plus_more(Physics::upwind(coupling, normal, jump)));
    const T split = team_.datum(lane, team_.element().splits + face);
    State flux{};
    DGWAVE_UNROLL
    for (int axis = 0; axis < dim; ++axis) {
      if ((axes_ >> axis & 1) == 0) continue;
      add_axial_flux<Physics>(axis, outward[axis], plus_more(axial_upwind<Physics>(axis, split, coupling, normal, jump)), flux);
    }
    return flux;
  }

  [[nodiscard]] DGWAVE_INLINE Vector normal_of(const Vector& inward) const {
    return -team_.inverse_root(dot(inward, inward)) * inward;
  }

  DGWAVE_INLINE void add_response(int lane, int point, const State& term) const {
    const bool uniform = team_.of().kind == CubatureKind::layer;
    const auto material = data<Physics::coefficients>(lane, team_.element().materials + (uniform ? 0 : point),
                                                      uniform ? 1 : at().points);
    add(lane, point, Physics::respond(material, term));
  }

  /// Steps the PML's memory of one axis's term, and gives the stretched term.
  [[nodiscard]] DGWAVE_INLINE State stretch(int lane, int point, const Array<T, channels>& term) const {
    const T damping = team_.datum(lane, team_.element().stretches + stretch_ * at().points + point);
    const int first = stretch_ * channels * at().points + point;
    Array<T, channels> memory, base;
    DGWAVE_UNROLL
    for (int i = 0; i < channels; ++i) {
      memory[i] = team_.input_memory(lane, first + i * at().points);
      base[i] = team_.base_memory(lane, first + i * at().points);
    }
    DGWAVE_UNROLL
    for (int i = 0; i < channels; ++i) {
      team_.output_memory(lane, first + i * at().points) =
          base[i] + team_.coefficient() * stretching_rate(memory[i], term[i], damping, team_.shift());
    }
    return from_axis<Physics>(axis_, term + memory);
  }

  DGWAVE_INLINE void add_decay() {
    team_.each(at().nodes,
               [&](int lane, int node) DGWAVE_LAMBDA { put(lane, at().fields, node, team_.own(lane, node)); });
    team_.sync();
    team_.template product<fields>(
        at().points,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().values, at().fields); },
        [&](int lane, int point, const State& q) DGWAVE_LAMBDA {
          add(lane, point, decay<Physics>(team_.datum(lane, team_.element().decays + point), q));
        });
    team_.sync();
    started_ = true;
  }

  /// The derivatives by barycentric coordinates 1 ... dim, over the order, at a node of one order less.
  [[nodiscard]] DGWAVE_INLINE Array<State, dim> slopes(int lane, int node) const {
    const State origin = team_.own(lane, team_.node_above(node, 0));
    Array<State, dim> changes;
    DGWAVE_UNROLL
    for (int r = 0; r < dim; ++r) changes[r] = team_.own(lane, team_.node_above(node, r + 1)) - origin;
    return changes;
  }

  /// With Count channels for one axis's term, or Count fields for the rest.
  template <int Count>
  DGWAVE_INLINE void add_straight_term() {
    const auto gradient = [&](int lane, int row)
                              DGWAVE_LAMBDA { return data<dim>(lane, team_.element().gradients + row * dim); };
    const auto put_flux = [&](int lane, int row, const State& flux) DGWAVE_LAMBDA {
      if constexpr (Count == fields) {
        put(lane, at().fluxes, row, flux);
      } else {
        put(lane, at().fluxes, row, to_axis<Physics>(axis_, flux));
      }
    };
    team_.each(faces * at().face_nodes, [&](int lane, int item) DGWAVE_LAMBDA {
      const int face = item / at().face_nodes;
      const State jump = team_.own(lane, team_.face_node(item)) - team_.beyond(lane, face, item);
      Vector inward = gradient(lane, face > 0 ? face - 1 : 0);
      if (face == 0) {
        DGWAVE_UNROLL
        for (int r = 1; r < dim; ++r) inward = inward + gradient(lane, r);
        inward = -inward;
      }
      put_flux(lane, at().lower_nodes + item,
               face_flux(lane, face, -inward, normal_of(inward), jump, [](const State& change) DGWAVE_LAMBDA { return change; }));
    });
    team_.each(at().lower_nodes, [&](int lane, int node) DGWAVE_LAMBDA {
      const Array<State, dim> changes = slopes(lane, node);
      State flux = Physics::flux(along(gradient(lane, 0)), changes[0]);
      DGWAVE_UNROLL
      for (int r = 1; r < dim; ++r) flux = flux + Physics::flux(along(gradient(lane, r)), changes[r]);
      put_flux(lane, node, flux);
    });
    team_.sync();
    team_.template product<Count>(
        at().points, [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, Count>(at().straight, at().fluxes); },
        [&](int lane, int point, const Array<T, Count>& term) DGWAVE_LAMBDA {
          if constexpr (Count == fields) {
            add_response(lane, point, term);
          } else {
            add_response(lane, point, stretch(lane, point, term));
          }
        });
    team_.sync();
  }

  [[nodiscard]] DGWAVE_INLINE Slots traces_of(int face) const {
    return {at().traces.first + face * (fields + ws) * at().traces.stride, at().traces.stride};
  }

  DGWAVE_INLINE void load_curved() const {
    team_.each(faces * at().face_nodes, [&](int lane, int item) DGWAVE_LAMBDA {
      const int face = item / at().face_nodes;
      const State q = team_.own(lane, team_.face_node(item));
      put(lane, traces_of(face), item - face * at().face_nodes,
          concatenate(q - team_.beyond(lane, face, item), slice<first_w, ws>(q)));
    });
    team_.each(at().nodes, [&](int lane, int node) DGWAVE_LAMBDA {
      put(lane, at().ws, node, slice<first_w, ws>(team_.own(lane, node)));
    });
    team_.each(at().lower_nodes, [&](int lane, int node) DGWAVE_LAMBDA {
      const Array<State, dim> changes = slopes(lane, node);
      DGWAVE_UNROLL
      for (int r = 0; r < dim; ++r)
        put(lane, at().slopes, r * us * at().slopes.stride + node, slice<first_u, us>(changes[r]));
    });
    team_.sync();
  }

  /// The equations for w are in the strong form and those for u in the weak one, so that the energy balances
  /// whatever the cubature misses.
  DGWAVE_INLINE void add_curved_term() const {
    team_.template product<dim * us + ws>(
        at().points,
        [&](auto& tile) DGWAVE_LAMBDA {
          tile.template add<0, dim * us>(at().lower_values, at().slopes);
          tile.template add<dim * us, ws>(at().values, at().ws);
        },
        [&](int lane, int point, const Array<T, dim * us + ws>& found) DGWAVE_LAMBDA {
          Array<T, ws> strong{};
          DGWAVE_UNROLL
          for (int r = 0; r < dim; ++r) {
            State q;
            DGWAVE_UNROLL
            for (int i = 0; i < us; ++i) q[first_u + i] = found[r * us + i];
            DGWAVE_UNROLL
            for (int i = 0; i < ws; ++i) q[first_w + i] = found[dim * us + i];
            const State flux = Physics::flux(
                along(data<dim>(lane, team_.element().metrics + r * dim * at().points + point, at().points)), q);
            strong = strong + slice<first_w, ws>(flux);
            put(lane, at().weak_fluxes, r * at().padded_points + point, slice<first_u, us>(flux));
          }
          put(lane, at().strong_fluxes, point, strong);
        });
    DGWAVE_UNROLL_BY(1)
    for (int face = 0; face < faces; ++face) {
      team_.template product<fields + ws>(
          at().face_points,
          [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields + ws>(at().face_values, traces_of(face)); },
          [&](int lane, int point, const Array<T, fields + ws>& found)
              DGWAVE_LAMBDA { put_face_flux(lane, face, point, found); });
    }
    team_.sync();
    team_.template product<fields>(
        at().points,
        [&](auto& tile) DGWAVE_LAMBDA {
          tile.template add<first_u, us>(at().weak, at().weak_fluxes);
          tile.template add<first_w, ws>(at().strong, at().strong_fluxes);
        },
        [&](int lane, int point, const State& term) DGWAVE_LAMBDA {
          add_response(lane, point,
                       axis_ == dim ? term : stretch(lane, point, to_axis<Physics>(axis_, term)));
        });
    team_.sync();
  }

  /// `found` is the jump, then this side's w.
  DGWAVE_INLINE void put_face_flux(int lane, int face, int point, const Array<T, fields + ws>& found) const {
    const int count = at().face_points;
    const Vector inward = data<dim>(lane, team_.element().face_metrics + face * dim * count + point, count);
    const Vector normal = normal_of(inward);
    State jump = slice<0, fields>(found);
    if constexpr (Physics::has_filters) {
      if (team_.of().sections > 0) jump = jump - reflect(lane, face, point, normal, jump);
    }
    const State flux = face_flux(lane, face, -inward, normal, jump, [&](State star) DGWAVE_LAMBDA {
      DGWAVE_UNROLL
      for (int i = 0; i < ws; ++i) star[first_w + i] += found[fields + i];
      return star;
    });
    const int row = face * at().padded_face_points + point;
    put(lane, at().weak_fluxes, dim * at().padded_points + row, slice<first_u, us>(flux));
    put(lane, at().strong_fluxes, at().padded_points + row, slice<first_w, ws>(flux));
  }

  /// Gives the wave that an impedance wall sends in, and with the term of the first axis steps its memory.
  [[nodiscard]] DGWAVE_INLINE State reflect(int lane, int face, int point, const Vector& normal,
                                            const State& q) const {
    const T impedance = team_.datum(lane, team_.element().impedances + face);
    const T outgoing = Physics::outgoing(impedance, normal, q);
    const int count = at().face_points;
    T reflected{};
    for (int number = face * team_.of().sections; number < (face + 1) * team_.of().sections; ++number) {
      const auto section = section_from(data<section_values>(lane, team_.element().filters + number * section_values));
      const int first = team_.element().wall_memory + 2 * number * count + point;
      const Array<T, 2> memory{team_.input_memory(lane, first), team_.input_memory(lane, first + count)};
      reflected += dot(section.c, memory);
      if ((axes_ & 1) == 0) continue;
      const Array<T, 2> rate = section.rate(memory, outgoing);
      DGWAVE_UNROLL
      for (int i = 0; i < 2; ++i) {
        team_.output_memory(lane, first + i * count) =
            team_.base_memory(lane, first + i * count) + team_.coefficient() * rate[i];
      }
    }
    return Physics::incoming(impedance, normal, reflected);
  }

  Team& team_;
  int axis_ = 0;          // whose term is in hand; dim for those that are not stretched
  int axes_ = 0;          // a bit for each axis in that term
  int stretch_ = 0;       // its place among the stretched axes
  bool started_ = false;  // the sums hold something
};

}  // namespace dgwave
