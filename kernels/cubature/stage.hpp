// A stage for one batch of the elements that are integrated by cubature. The CPU and
// the GPU both instantiate it; kernels/reference/cubature.cpp has the formulas in their plain form.
//
// It is a chain of small dense products, each of which ends in some work at every point. A Team provides:
//
//   Value, layout(), element(), of()   its number type, StageLayout, ElementLayout and CubatureClass
//   fused                              as for stage_layout
//   may_split()                        false if no element is in a PML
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
    if constexpr (Team::fused == 2) {
      add_straight_terms<2>();
      term_ = 2;
    }
    DGWAVE_UNROLL_BY(1)
    for (; term_ < team_.element().terms; ++term_) {
      if (kind == CubatureKind::curved) {
        add_curved_term();
      } else {
        add_straight_terms<1>();
      }
    }
    if (kind == CubatureKind::layer) return;
    team_.template product<fields>(
        at().nodes,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().projection, at().sums); },
        [&](int lane, int node, const State& sum) DGWAVE_LAMBDA { team_.finish(lane, node, -sum); });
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

  [[nodiscard]] DGWAVE_INLINE LayerFace<Physics, T> face_at(int lane, int face, const Vector& normal,
                                                            const State& jump) const {
    Array<Coupling<T>, Physics::waves> coupling;
    DGWAVE_UNROLL
    for (int wave = 0; wave < Physics::waves; ++wave) {
      const auto row = data<4>(lane, team_.element().couplings + 4 * (face * Physics::waves + wave));
      coupling[wave] = {row[0], row[1], row[2], row[3]};
    }
    return {coupling, normal, team_.datum(lane, team_.element().splits + face), jump};
  }

  [[nodiscard]] DGWAVE_INLINE State respond(int lane, int site, const State& term) const {
    const bool uniform = team_.of().kind == CubatureKind::layer;
    return Physics::respond(
        data<Physics::coefficients>(lane, team_.element().materials + (uniform ? 0 : site),
                                    uniform ? 1 : at().points),
        term);
  }

  /// Of the first field, in memory number `stretch`.
  [[nodiscard]] DGWAVE_INLINE int memory_place(int stretch, int site) const {
    return team_.element().layer_memory + stretch * fields * team_.element().sites + site;
  }

  [[nodiscard]] DGWAVE_INLINE State input_memory(int lane, int stretch, int site) const {
    State memory;
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i)
      memory[i] = team_.input_memory(lane, memory_place(stretch, site) + i * team_.element().sites);
    return memory;
  }

  /// Steps the PML's memories, with `driving` for the first alone, and gives -q_t.
  [[nodiscard]] DGWAVE_INLINE State stretch(int lane, int site, State rate, State driving) const {
    const bool curved = team_.of().kind == CubatureKind::curved;
    State memory = input_memory(lane, 0, site);
    rate = rate + memory;
    DGWAVE_UNROLL_BY(1)
    for (int k = 0; k < team_.of().stretches; ++k) {
      const int first = memory_place(k, site), stride = team_.element().sites;
      const T swelling = team_.datum(lane, team_.element().swellings + (curved ? k * stride + site : k));
      State stepped;
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i) stepped[i] = team_.base_memory(lane, first + i * stride);
      driving = driving - team_.shift() * memory - swelling * rate;
      memory = k + 1 < team_.of().stretches ? input_memory(lane, k + 1, site) : State{};
      stepped = stepped + team_.coefficient() * (driving + memory);
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i) team_.output_memory(lane, first + i * stride) = stepped[i];
      driving = State{};
    }
    return rate;
  }

  /// Takes the term in hand at one site, and perhaps T_1 with T_0.
  template <int Count>
  DGWAVE_INLINE void take(int lane, int site, const Array<T, Count>& terms) const {
    State rate = respond(lane, site, slice<0, fields>(terms));
    if (Count == fields && term_ > 0) {
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i)
        team_.output_memory(lane, memory_place(term_ - 1, site) + i * team_.element().sites) +=
            team_.coefficient() * rate[i];
      return;
    }
    if (team_.of().stretches > 0) {
      rate = stretch(lane, site, rate,
                     Count == fields ? State{} : respond(lane, site, slice<Count - fields, fields>(terms)));
    }
    if (team_.of().kind == CubatureKind::layer) return team_.finish(lane, site, -rate);
    if (team_.of().damped != 0) {
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i)
        rate[i] += team_.slot(lane, at().sums.first + i * at().sums.stride + site);
    }
    put(lane, at().sums, site, rate);
  }

  DGWAVE_INLINE void add_decay() {
    team_.each(at().nodes, [&](int lane, int node)
                               DGWAVE_LAMBDA { put(lane, at().fields, node, team_.own(lane, node)); });
    team_.sync();
    team_.template product<fields>(
        at().points,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().values, at().fields); },
        [&](int lane, int point, const State& q) DGWAVE_LAMBDA {
          put(lane, at().sums, point, decay<Physics>(team_.datum(lane, team_.element().decays + point), q));
        });
    team_.sync();
  }

  /// The derivatives by barycentric coordinates 1 ... dim, over the order, at a node of one order less.
  [[nodiscard]] DGWAVE_INLINE Array<State, dim> slopes(int lane, int node) const {
    const State origin = team_.own(lane, team_.node_above(node, 0));
    Array<State, dim> changes;
    DGWAVE_UNROLL
    for (int r = 0; r < dim; ++r) changes[r] = team_.own(lane, team_.node_above(node, r + 1)) - origin;
    return changes;
  }

  [[nodiscard]] DGWAVE_INLINE Vector gradient(int lane, int term, int row) const {
    return data<dim>(lane, team_.element().term(term).gradients + row * dim);
  }

  /// Of a straight element's face.
  [[nodiscard]] DGWAVE_INLINE Vector outward(int lane, int term, int face) const {
    Vector sum = gradient(lane, term, face > 0 ? face - 1 : 0);
    if (face > 0) return -sum;
    DGWAVE_UNROLL
    for (int r = 1; r < dim; ++r) sum = sum + gradient(lane, term, r);
    return sum;
  }

  template <int Count>
  DGWAVE_INLINE void add_straight_terms() const {
    const int first = Count == 1 ? term_ : 0;
    const auto put_flux = [&](int lane, int number, int row, const State& flux) DGWAVE_LAMBDA {
      put(lane, at().fluxes, number * fields * at().fluxes.stride + row, flux);
    };
    team_.each(faces * at().face_nodes, [&](int lane, int item) DGWAVE_LAMBDA {
      const int face = item / at().face_nodes;
      const State jump = team_.own(lane, team_.face_node(item)) - team_.beyond(lane, face, item);
      const Vector out = outward(lane, 0, face);
      const auto point = face_at(lane, face, team_.inverse_root(dot(out, out)) * out, jump);
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i)
        put_flux(lane, i, at().lower_nodes + item,
                 face_flux(point, first + i == 0 ? out : outward(lane, first + i, face)));
    });
    team_.each(at().lower_nodes, [&](int lane, int node) DGWAVE_LAMBDA {
      const Array<State, dim> changes = slopes(lane, node);
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) {
        State flux = Physics::flux(gradient(lane, first + i, 0), changes[0]);
        DGWAVE_UNROLL
        for (int r = 1; r < dim; ++r) flux = flux + Physics::flux(gradient(lane, first + i, r), changes[r]);
        put_flux(lane, i, node, flux);
      }
    });
    team_.sync();
    const PackedMatrix matrix = team_.of().kind == CubatureKind::layer ? at().nodal : at().straight;
    team_.template product<Count * fields>(
        team_.element().sites,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, Count * fields>(matrix, at().fluxes); },
        [&](int lane, int site, const Array<T, Count * fields>& terms)
            DGWAVE_LAMBDA { take(lane, site, terms); });
    team_.sync();
  }

  /// A(outward) (q* - q), or what stands for it.
  [[nodiscard]] DGWAVE_INLINE State face_flux(const LayerFace<Physics, T>& face,
                                              const Vector& outward) const {
    return team_.may_split() ? face.flux(outward) : dot(outward, face.normal) * face.upwind_flux;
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
                data<dim>(lane, team_.element().term(term_).metrics + r * dim * at().points + point,
                          at().points),
                q);
            strong = strong + slice<first_w, ws>(flux);
            put(lane, at().weak_fluxes, r * at().padded_points + point, slice<first_u, us>(flux));
          }
          put(lane, at().strong_fluxes, point, strong);
        });
    DGWAVE_UNROLL_BY(1)
    for (int face = 0; face < faces; ++face) {
      team_.template product<fields + ws>(
          at().face_points,
          [&](auto& tile)
              DGWAVE_LAMBDA { tile.template add<0, fields + ws>(at().face_values, traces_of(face)); },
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
        [&](int lane, int point, const State& term) DGWAVE_LAMBDA { take(lane, point, term); });
    team_.sync();
  }

  /// `found` is the jump, then this side's w.
  DGWAVE_INLINE void put_face_flux(int lane, int face, int point, const Array<T, fields + ws>& found) const {
    const int count = at().face_points;
    const auto outward_in = [&](int term) DGWAVE_LAMBDA {
      return -data<dim>(lane, team_.element().term(term).face_metrics + face * dim * count + point, count);
    };
    const Vector out = outward_in(0);
    const Vector normal = team_.inverse_root(dot(out, out)) * out;
    State jump = slice<0, fields>(found);
    if constexpr (Physics::has_filters) {
      if (team_.of().sections > 0) jump = jump - reflect(lane, face, point, normal, jump);
    }
    State w{};
    DGWAVE_UNROLL
    for (int i = 0; i < ws; ++i) w[first_w + i] = found[fields + i];
    const Vector moved = term_ == 0 ? out : outward_in(term_);
    const State flux = face_flux(face_at(lane, face, normal, jump), moved) + Physics::flux(moved, w);
    const int row = face * at().padded_face_points + point;
    put(lane, at().weak_fluxes, dim * at().padded_points + row, slice<first_u, us>(flux));
    put(lane, at().strong_fluxes, at().padded_points + row, slice<first_w, ws>(flux));
  }

  /// Gives the wave that an impedance wall sends in, and with the first term steps its memory.
  [[nodiscard]] DGWAVE_INLINE State reflect(int lane, int face, int point, const Vector& normal,
                                            const State& q) const {
    const T impedance = team_.datum(lane, team_.element().impedances + face);
    const T outgoing = Physics::outgoing(impedance, normal, q);
    const int count = at().face_points;
    T reflected{};
    for (int number = face * team_.of().sections; number < (face + 1) * team_.of().sections; ++number) {
      const auto section =
          section_from(data<section_values>(lane, team_.element().filters + number * section_values));
      const int first = 2 * number * count + point;
      const Array<T, 2> memory{team_.input_memory(lane, first), team_.input_memory(lane, first + count)};
      reflected += dot(section.c, memory);
      if (term_ > 0) continue;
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
  int term_ = 0;  // the one in hand
};

}  // namespace dgwave
