// A stage for one batch of the elements that are integrated by cubature. The CPU and
// the GPU both instantiate it; kernels/reference/cubature.cpp has the formulas in their plain form.
//
// It is a chain of small dense products, each of which ends in some work at every point. A Team provides:
//
//   Value, layout(), element(), of()   its number type, StageLayout, ElementLayout and BlockClass
//   fused                              as for stage_layout
//   any_medium                         whether Physics is isotropic even where is_anisotropic(); then it has
//   respond_anisotropic may_split()                        false if no element is in a PML each(count, work)
//   calls work(item) each_face(work)                    calls work(face, slots), and slots(f) calls f(slot,
//   own state, jump) product<C>(rows, fetch, terms, finish)
//                                      terms(tile) adds products to C channels, while fetch(row) waits on
//                                      memory; then finish(row, sums, what was fetched)
//   sync()                             makes what those wrote to slot(number) visible
//   release_nodes()                    follows the sync() after the last reading of the input's nodes
//
// and the batch's arrays, by a place and an offset that is a constant in the code. A Value has a lane for
// each element that the thread serves.
#pragma once

#include "kernels/cubature/layout.hpp"
#include "kernels/physics/pml.hpp"

namespace dgwave {

template <class Physics, class Team>
class CubatureStage {
  using T = typename Team::Value;
  static constexpr int dim = Physics::dim, faces = dim + 1, fields = Physics::fields;
  static constexpr int us = Physics::Products::fed_fields, first_u = Physics::Products::first_fed;
  static constexpr int ws = fields - us, first_w = first_u == 0 ? us : 0;
  using State = Array<T, fields>;
  using Vector = Array<T, dim>;
  using Material = Array<T, Physics::coefficients>;
  using Couplings = Array<Coupling<T>, Physics::waves>;

 public:
  DGWAVE_INLINE explicit CubatureStage(Team& team) : team_(team) {}

  DGWAVE_INLINE void run() {
    const BlockKind kind = team_.of().kind;
    if (team_.of().damped != 0) add_decay();
    if (kind == BlockKind::curved) load_curved();
    if constexpr (Team::fused > 1) {
      add_straight_terms<Team::fused>();
      term_ = Team::fused;
    }
    DGWAVE_UNROLL_BY(1)
    for (; Team::fused < dim && term_ < team_.element().terms; ++term_) {
      if (kind == BlockKind::curved) {
        add_curved_term();
      } else {
        add_straight_terms<1>();
      }
    }
    if (kind == BlockKind::pml) return;
    team_.template product<fields>(
        at().nodes, [&](int node) DGWAVE_LAMBDA { return team_.base(node); },
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().projection, at().sums); },
        [&](int node, const State& sum, const State& base) DGWAVE_LAMBDA { team_.finish(node, base, -sum); });
    team_.sync();
  }

  /// Calls `add` with twice each point's part of what the energy has beyond that of the element's own
  /// material.
  template <class Add>
  DGWAVE_INLINE void over_energies(const Add& add) const {
    at_points([&](int point) DGWAVE_LAMBDA { return material_at(point); },
              [&](int /*point*/, const State& q, const Material& material)
                  DGWAVE_LAMBDA { add(Physics::inner(material, q, q)); });
    team_.release_nodes();
  }

 private:
  [[nodiscard]] DGWAVE_INLINE decltype(auto) at() const { return team_.layout(); }

  template <int Count>
  [[nodiscard]] DGWAVE_INLINE Array<T, Count> data(int first, int stride = 1) const {
    Array<T, Count> values;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = team_.datum(first, i * stride);
    return values;
  }

  template <int Count>
  DGWAVE_INLINE void put(Slots slots, int row, const Array<T, Count>& values) const {
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) team_.slot(slots.first + row, i * slots.stride) = values[i];
  }

  [[nodiscard]] DGWAVE_INLINE PmlFace<Physics, T> face_at(int face, const Vector& outward) const {
    Couplings coupling;
    DGWAVE_UNROLL
    for (int wave = 0; wave < Physics::waves; ++wave) {
      const auto row = data<4>(team_.element().couplings + 4 * (face * Physics::waves + wave));
      coupling[wave] = {row[0], row[1], row[2], row[3]};
    }
    return {coupling, team_.inverse_root(dot(outward, outward)) * outward,
            team_.datum(team_.element().splits + face)};
  }

  [[nodiscard]] DGWAVE_INLINE Material material_at(int site) const {
    const bool uniform = team_.of().kind == BlockKind::pml;
    return data<Physics::coefficients>(team_.element().materials + (uniform ? 0 : site),
                                       uniform ? 1 : at().points);
  }

  [[nodiscard]] DGWAVE_INLINE State respond(int site, const Material& material, const State& t) const {
    if constexpr (Team::any_medium) {
      if (team_.is_anisotropic()) return team_.template respond_anisotropic<Physics>(site, t);
    }
    return Physics::respond(material, t);
  }

  /// Of the first field, in memory number `stretch`.
  [[nodiscard]] DGWAVE_INLINE int memory_place(int stretch, int site) const {
    return team_.element().pml_memory + stretch * fields * team_.element().sites + site;
  }

  [[nodiscard]] DGWAVE_INLINE State input_memory(int stretch, int site) const {
    State memory;
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i)
      memory[i] = team_.input_memory(memory_place(stretch, site), i * team_.element().sites);
    return memory;
  }

  /// Steps one of the PML's memories, all but for its T_k, and gives the next one's input.
  [[nodiscard]] DGWAVE_INLINE State step_memory(int stretch, int site, const State& rate, const State& memory,
                                                const State& driving) const {
    const bool curved = team_.of().kind == BlockKind::curved;
    const int first = memory_place(stretch, site), stride = team_.element().sites;
    const T swelling = team_.datum(team_.element().swellings + (curved ? stretch * stride + site : stretch));
    State stepped;
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i) stepped[i] = team_.base_memory(first, i * stride);
    const State next = stretch + 1 < team_.of().stretches ? input_memory(stretch + 1, site) : State{};
    stepped = stepped + team_.coefficient() * (driving - team_.shift() * memory - swelling * rate + next);
    DGWAVE_UNROLL
    for (int i = 0; i < fields; ++i) team_.output_memory(first, i * stride) = stepped[i];
    return next;
  }

  /// Takes the term in hand at one site, and perhaps T_1 with T_0.
  template <int Count>
  DGWAVE_INLINE void take(int site, const Array<T, Count>& terms, const Material& material) const {
    const bool pml = team_.of().kind == BlockKind::pml;
    State rate = respond(site, material, slice<0, fields>(terms));
    if (Count == fields && term_ > 0) {
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i)
        team_.add_to_memory(memory_place(term_ - 1, site), i * team_.element().sites,
                            team_.coefficient() * rate[i]);
      return;
    }
    const State base = pml ? team_.base(site) : State{};
    if (team_.of().stretches > 0) {
      State memory = input_memory(0, site);
      rate = rate + memory;
      memory = step_memory(
          0, site, rate, memory,
          Count == fields ? State{} : respond(site, material, slice<Count - fields, fields>(terms)));
      DGWAVE_UNROLL_BY(1)
      for (int k = 1; k < team_.of().stretches; ++k) memory = step_memory(k, site, rate, memory, State{});
    }
    if (pml) return team_.finish(site, base, -rate);
    if (team_.of().damped != 0) {
      DGWAVE_UNROLL
      for (int i = 0; i < fields; ++i) rate[i] += team_.slot(at().sums.first + site, i * at().sums.stride);
    }
    put(at().sums, site, rate);
  }

  /// A product that gives terms at the sites.
  template <int Count, class Terms>
  DGWAVE_INLINE void take_product(const Terms& terms) const {
    team_.template product<Count * fields>(
        team_.element().sites, [&](int site) DGWAVE_LAMBDA { return material_at(site); }, terms,
        [&](int site, const Array<T, Count * fields>& found, const Material& material)
            DGWAVE_LAMBDA { take(site, found, material); });
    team_.sync();
  }

  /// Calls `finish(point, fields there, fetch(point))`.
  template <class Fetch, class Finish>
  DGWAVE_INLINE void at_points(const Fetch& fetch, const Finish& finish) const {
    team_.each(at().nodes, [&](int node) DGWAVE_LAMBDA { put(at().fields, node, team_.own(node)); });
    team_.sync();
    team_.template product<fields>(
        at().points, fetch,
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(at().values, at().fields); }, finish);
    team_.sync();
  }

  DGWAVE_INLINE void add_decay() const {
    struct Losses {
      T rate;
      Material material;
    };
    at_points(
        [&](int point) DGWAVE_LAMBDA {
          return Losses{team_.datum(team_.element().decays + point),
                        Physics::lossy ? material_at(point) : Material{}};
        },
        [&](int point, const State& q, const Losses& here) DGWAVE_LAMBDA {
          State rate = decay<Physics>(here.rate, q);
          if constexpr (Physics::lossy) {
            if (!team_.is_anisotropic()) rate = rate + Physics::loss(here.material, q);
          }
          put(at().sums, point, rate);
        });
  }

  /// The derivatives by barycentric coordinates 1 ... dim, over the order, at a node of one order less.
  [[nodiscard]] DGWAVE_INLINE Array<State, dim> slopes(int node) const {
    const State origin = team_.own(team_.node_above(node, 0));
    Array<State, dim> changes;
    DGWAVE_UNROLL
    for (int r = 0; r < dim; ++r) changes[r] = team_.own(team_.node_above(node, r + 1)) - origin;
    return changes;
  }

  [[nodiscard]] DGWAVE_INLINE Vector gradient(int term, int row) const {
    return data<dim>(team_.element().term(term).gradients + row * dim);
  }

  /// Of a straight element's face.
  [[nodiscard]] DGWAVE_INLINE Vector outward(int term, int face) const {
    Vector sum = gradient(term, face > 0 ? face - 1 : 0);
    if (face > 0) return -sum;
    DGWAVE_UNROLL
    for (int r = 1; r < dim; ++r) sum = sum + gradient(term, r);
    return sum;
  }

  /// The term in hand, or with one reading of the nodes as many of the first Count as the element has.
  template <int Count>
  DGWAVE_INLINE void add_straight_terms() {
    const int first = Count == 1 ? term_ : 0;
    const int count = Count < 3 ? Count : team_.element().terms;
    const auto put_flux = [&](int number, int row, const State& flux) DGWAVE_LAMBDA {
      put(at().fluxes, number * fields * at().fluxes.stride + row, flux);
    };
    team_.each_face([&](int face, const auto& slots) DGWAVE_LAMBDA {
      const PmlFace<Physics, T> side = face_at(face, outward(0, face));
      DGWAVE_UNROLL_BY(Count == 2 ? 2 : 1)  // three at once would spill
      for (int i = 0; i < count; ++i) {
        const Vector moved = outward(first + i, face);
        slots([&](int slot, const State& /*q*/, const State& jump) DGWAVE_LAMBDA {
          put_flux(i, at().lower_nodes + face * at().face_nodes + slot, face_flux(side, moved, jump));
        });
      }
    });
    team_.each(at().lower_nodes, [&](int node) DGWAVE_LAMBDA {
      const Array<State, dim> changes = slopes(node);
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i == count) break;
        State flux = Physics::flux(gradient(first + i, 0), changes[0]);
        DGWAVE_UNROLL
        for (int r = 1; r < dim; ++r) flux = flux + Physics::flux(gradient(first + i, r), changes[r]);
        put_flux(i, node, flux);
      }
    });
    team_.sync();
    if (first + count == team_.element().terms) team_.release_nodes();
    const PackedMatrix matrix = team_.of().kind == BlockKind::pml ? at().nodal : at().straight;
    constexpr int together = Count == 1 ? 1 : 2;  // whose sums fit the registers
    take_product<together>(
        [&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, together * fields>(matrix, at().fluxes); });
    if constexpr (Count == 3) {
      if (count < 3) return;
      term_ = 2;
      const Slots last{at().fluxes.first + 2 * fields * at().fluxes.stride, at().fluxes.stride};
      take_product<1>([&](auto& tile) DGWAVE_LAMBDA { tile.template add<0, fields>(matrix, last); });
    }
  }

  /// A(outward) (q* - q), or what stands for it.
  [[nodiscard]] DGWAVE_INLINE State face_flux(const PmlFace<Physics, T>& face, const Vector& outward,
                                              const State& jump) const {
    return team_.may_split() ? face.flux(outward, jump) : dot(outward, face.normal) * face.upwind_flux(jump);
  }

  [[nodiscard]] DGWAVE_INLINE Slots traces_of(int face) const {
    return {at().traces.first + face * (fields + ws) * at().traces.stride, at().traces.stride};
  }

  DGWAVE_INLINE void load_curved() const {
    team_.each_face([&](int face, const auto& slots) DGWAVE_LAMBDA {
      slots([&](int slot, const State& q, const State& jump)
                DGWAVE_LAMBDA { put(traces_of(face), slot, concatenate(jump, slice<first_w, ws>(q))); });
    });
    team_.each(at().nodes,
               [&](int node) DGWAVE_LAMBDA { put(at().ws, node, slice<first_w, ws>(team_.own(node))); });
    team_.each(at().lower_nodes, [&](int node) DGWAVE_LAMBDA {
      const Array<State, dim> changes = slopes(node);
      DGWAVE_UNROLL
      for (int r = 0; r < dim; ++r)
        put(at().slopes, r * us * at().slopes.stride + node, slice<first_u, us>(changes[r]));
    });
    team_.sync();
    team_.release_nodes();
  }

  /// The equations for w are in the strong form and those for u in the weak one, so that the energy balances
  /// whatever the cubature misses.
  DGWAVE_INLINE void add_curved_term() const {
    team_.template product<dim * us + ws>(
        at().points,
        [&](int point) DGWAVE_LAMBDA {
          return data<dim * dim>(team_.element().term(term_).metrics + point, at().points);
        },
        [&](auto& tile) DGWAVE_LAMBDA {
          tile.template add<0, dim * us>(at().lower_values, at().slopes);
          tile.template add<dim * us, ws>(at().values, at().ws);
        },
        [&](int point, const Array<T, dim * us + ws>& found, const Array<T, dim * dim>& metrics)
            DGWAVE_LAMBDA {
              Array<T, ws> strong{};
              DGWAVE_UNROLL
              for (int r = 0; r < dim; ++r) {
                State q;
                DGWAVE_UNROLL
                for (int i = 0; i < us; ++i) q[first_u + i] = found[r * us + i];
                DGWAVE_UNROLL
                for (int i = 0; i < ws; ++i) q[first_w + i] = found[dim * us + i];
                Vector metric;
                DGWAVE_UNROLL
                for (int i = 0; i < dim; ++i) metric[i] = metrics[r * dim + i];
                const State flux = Physics::flux(metric, q);
                strong = strong + slice<first_w, ws>(flux);
                put(at().weak_fluxes, r * at().padded_points + point, slice<first_u, us>(flux));
              }
              put(at().strong_fluxes, point, strong);
            });
    DGWAVE_UNROLL_BY(1)
    for (int face = 0; face < faces; ++face) {
      team_.template product<fields + ws>(
          at().face_points, [&](int point) DGWAVE_LAMBDA { return curved_outward(0, face, point); },
          [&](auto& tile)
              DGWAVE_LAMBDA { tile.template add<0, fields + ws>(at().face_values, traces_of(face)); },
          [&](int point, const Array<T, fields + ws>& found, const Vector& out)
              DGWAVE_LAMBDA { put_face_flux(face, point, found, out); });
    }
    team_.sync();
    take_product<1>([&](auto& tile) DGWAVE_LAMBDA {
      tile.template add<first_u, us>(at().weak, at().weak_fluxes);
      tile.template add<first_w, ws>(at().strong, at().strong_fluxes);
    });
  }

  [[nodiscard]] DGWAVE_INLINE Vector curved_outward(int term, int face, int point) const {
    const int count = at().face_points;
    return -data<dim>(team_.element().term(term).face_metrics + face * dim * count + point, count);
  }

  /// `found` is the jump, then this side's w.
  DGWAVE_INLINE void put_face_flux(int face, int point, const Array<T, fields + ws>& found,
                                   const Vector& out) const {
    const PmlFace<Physics, T> side = face_at(face, out);
    State jump = slice<0, fields>(found);
    if constexpr (Physics::has_filters) {
      if (team_.of().sections > 0) jump = jump - reflect(face, point, side.normal, jump);
    }
    State w{};
    DGWAVE_UNROLL
    for (int i = 0; i < ws; ++i) w[first_w + i] = found[fields + i];
    const Vector moved = term_ == 0 ? out : curved_outward(term_, face, point);
    const State flux = face_flux(side, moved, jump) + Physics::flux(moved, w);
    const int row = face * at().padded_face_points + point;
    put(at().weak_fluxes, dim * at().padded_points + row, slice<first_u, us>(flux));
    put(at().strong_fluxes, at().padded_points + row, slice<first_w, ws>(flux));
  }

  /// Gives the wave that an impedance wall sends in, and with the first term steps its memory.
  [[nodiscard]] DGWAVE_INLINE State reflect(int face, int point, const Vector& normal, const State& q) const {
    const T impedance = team_.datum(team_.element().impedances + face);
    constexpr int forces = Physics::forces;
    const Array<T, forces> outgoing = outgoing_wave<Physics>(impedance, normal, q);
    const int count = at().face_points;
    Array<T, forces> reflected{};
    for (int number = face * team_.of().sections; number < (face + 1) * team_.of().sections; ++number) {
      const auto section =
          section_from(data<section_values>(team_.element().filters + number * section_values));
      DGWAVE_UNROLL
      for (int force = 0; force < forces; ++force) {
        const int first = 2 * (number * forces + force) * count + point;
        const Array<T, 2> memory{team_.input_memory(first), team_.input_memory(first + count)};
        reflected[force] += dot(section.c, memory);
        if (term_ > 0) continue;
        const Array<T, 2> rate = section.rate(memory, outgoing[force]);
        DGWAVE_UNROLL
        for (int i = 0; i < 2; ++i) {
          team_.output_memory(first + i * count) =
              team_.base_memory(first + i * count) + team_.coefficient() * rate[i];
        }
      }
    }
    return incoming_state<Physics>(impedance, normal, reflected);
  }

  Team& team_;
  int term_ = 0;  // the one in hand
};

}  // namespace dgwave
