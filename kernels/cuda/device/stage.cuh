// One whole stage, output = base + coefficient (L input + loads), by the sparse operators of bernstein.hpp.
// Their cost a node does not grow with the order, and their weights are constants in the code. With
// products.hpp,
//
//     -Q q_t = sum_f A(g_f) (dq/dx_f - lift_f d_f),
//
// and all faces' terms are the same sweep. Each team takes microblocks in turn, through these phases:
//
//   gather   the copy engines bring the microblock, and its neighbours' traces, to shared memory
//   flux     one or more threads for each face find its channels
//   sweep    a thread for each face leaves the face's term at every node
//   update   sum the terms, apply the material, add the loads, and store whole lines
//
// Where a face's channels are too many for one thread's registers, the sweep is "by columns": all that it
// reads is first laid out as a matrix with a row for each slot, and each thread sweeps a column or two in
// place. All warps then run the same short code, which stays in the instruction cache.
//
// Neighbouring lanes serve neighbouring elements, so with an odd element stride no two meet in a bank. While
// one team waits on memory, the others on its multiprocessor compute.
#pragma once

#include "kernels/cuda/device/hex.cuh"
#include "kernels/cuda/device/loads.cuh"
#include "kernels/cuda/device/sweep.cuh"

namespace dgwave::cuda {

template <class C>
class MicroblockStage {
  using Physics = typename C::Physics;
  using Products = typename C::Products;
  using Real = typename C::Real;
  using State = typename C::State;
  using Channels = typename C::Channels;
  using Record = typename C::Record;

  static constexpr int dim = C::shape.dim, faces = C::shape.faces, fields = C::shape.fields;
  static constexpr int nodes = C::shape.nodes, face_nodes = C::shape.face_nodes, channels = C::shape.channels;
  static constexpr int elements = C::plan.elements, slices = C::plan.slices, groups = C::plan.groups;
  static constexpr int node_bytes = C::layout.node_bytes, stride = C::layout.element_stride;
  static constexpr int width = C::layout.node_width, term_width = access_width(sizeof(Channels));
  static constexpr int sides = elements * faces;  // numbered [face][element]
  static constexpr int slice_nodes = divide_up(face_nodes, slices);
  static constexpr int node_lanes =
      C::layout.team_threads / elements;  // threads that share an element's nodes
  static constexpr bool by_columns = groups > 1, staged_traces = C::plan.face_lanes > 1;

  using Sweeper = Sweep<dim, C::shape.order, Real, channels / groups>;
  using Traces = Array<State, staged_traces ? 1 : slice_nodes>;
  using Fluxes = Array<Channels, slice_nodes>;

  /// A thread's face, and its share of the nodes on it.
  struct Place {
    unsigned side, slice, element, face;

    DGWAVE_INLINE explicit Place(unsigned thread)
        : side(thread % sides), slice(thread / sides), element(side % elements), face(side / elements) {}
    [[nodiscard]] DGWAVE_INLINE bool among_first(unsigned count) const {
      return sides * count == C::layout.team_threads || slice < count;
    }
  };

 public:
  DGWAVE_INLINE explicit MicroblockStage(const StageArguments& arguments) : arguments_(arguments) {}

  DGWAVE_INLINE void run() {
    int microblock = team_.first_microblock(arguments_);
    unsigned link = link_in(microblock);
    for (int turn = 0; microblock < arguments_.end_microblock; turn ^= 1) {
      const int next = microblock + team_.leap(arguments_);
      Traces traces{};
      if constexpr (staged_traces) {
        gather(microblock, link);
      } else {
        traces = read_traces(link);
      }
      link = link_in(next);
      team_.finish_stores();
      team_.hand_over();
      team_.fetch(arguments_, microblock, team_.memory(), own());
      team_.finish_copies(turn);
      team_.prefetch(arguments_, microblock, next);

      Fluxes fluxes{};
      if (place().among_first(slices)) fluxes = flux(microblock, traces);
      const bool near_load = record(0).near_load[0] != 0;
      if constexpr (staged_traces) team_.sync();
      if constexpr (slices > 1) {
        pass_on(fluxes);
        if constexpr (by_columns) project();
        team_.sync();
      }
      if (place().among_first(groups)) sweep(fluxes);
      team_.sync();

      const bool has_base = arguments_.base == arguments_.input;
      update(has_base);
      team_.hand_over();
      deliver(team_, arguments_, microblock, own(), near_load, has_base);
      microblock = next;
    }
    team_.finish_stores();
  }

 private:
  [[nodiscard]] DGWAVE_INLINE Place place() const { return Place(team_.thread()); }

  // Shared memory holds the records, the nodes, whose place the result takes, and a work space: first for the
  // traces, then for the faces' terms.
  [[nodiscard]] DGWAVE_INLINE const Record& record(unsigned element) const {
    return reinterpret_cast<const Record*>(team_.memory())[element];
  }
  [[nodiscard]] DGWAVE_INLINE char* own(unsigned element = 0, unsigned node = 0) const {
    return team_.memory() + round_up(elements * C::layout.record_bytes, 16) + element * stride +
           node * node_bytes;
  }
  [[nodiscard]] DGWAVE_INLINE char* trace(unsigned side) const {
    return own() + C::layout.buffer_bytes + side * C::layout.trace_stride;
  }
  /// Terms are [row][chunk of channels][side], where a row is a slot by columns and else a node. If few
  /// elements leave banks free for another row's lanes, the faces change places from row to row.
  [[nodiscard]] DGWAVE_INLINE char* term(unsigned row, unsigned offset) const {
    constexpr unsigned run = elements * term_width;
    constexpr unsigned period = !by_columns || dim == 2 || run >= 128 ? 1 : run == 64 ? 2 : 4;
    return trace(0) + row * unsigned{sides * sizeof(Channels)} + (offset ^ row % period * run);
  }
  [[nodiscard]] DGWAVE_INLINE Channels read_term(unsigned row, unsigned side) const {
    return read<Real, channels, term_width, sides>(term(row, side * term_width));
  }
  DGWAVE_INLINE void write_term(unsigned row, unsigned side, const Channels& value) const {
    write<Real, channels, term_width, sides>(term(row, side * term_width), value);
  }
  static DGWAVE_INLINE State read_node(const char* at) { return read<Real, fields, width>(at); }

  // The face table has a byte for each face: the node of each slot on it, then the slot of each node.
  [[nodiscard]] DGWAVE_INLINE unsigned nodes_of(unsigned slot) const {
    return reinterpret_cast<const unsigned*>(arguments_.face_table)[slot];
  }
  [[nodiscard]] DGWAVE_INLINE unsigned slots_of(unsigned node) const { return nodes_of(face_nodes + node); }

  /// Read a turn early, since the gathering starts before the records arrive.
  [[nodiscard]] DGWAVE_INLINE unsigned link_in(int microblock) const {
    const unsigned side = team_.thread() % (staged_traces ? C::layout.side_threads : sides);
    if (microblock >= arguments_.end_microblock || side >= sides) return 0;
    return reinterpret_cast<const Record*>(arguments_.records)[microblock * elements + side % elements]
        .links[side / elements];
  }

  /// A neighbour in the same microblock is not gathered.
  static DGWAVE_INLINE bool is_near(unsigned link, int microblock) {
    return cell_of(link) - microblock * elements < elements;
  }

  /// Lanes run along a face, so that a request touches few lines. Warps that hold the same links take turns.
  DGWAVE_INLINE void gather(int microblock, unsigned own_link) const {
    constexpr int lanes = C::plan.face_lanes, at_once = warp_size / lanes;
    constexpr int node_chunks = node_bytes / width, chunks = face_nodes * node_chunks;
    constexpr int rounds = divide_up(chunks, lanes);
    constexpr int side_threads = C::layout.side_threads, warps = C::layout.team_threads / side_threads;
    const unsigned thread = team_.thread();
    const unsigned lane = thread % lanes;
    Array<unsigned, rounds> candidates;
    DGWAVE_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const unsigned chunk = round * lanes + lane;
      candidates[round] = nodes_of(chunk < chunks ? chunk / node_chunks : 0);
    }
    constexpr int turns = divide_up(sides < warp_size ? sides : warp_size, at_once * warps);
    DGWAVE_UNROLL_BY(rounds > 2 ? 4 : 8)
    for (int turn = 0; turn < turns; ++turn) {
      const unsigned served = (turn * warps + thread / side_threads) * at_once + thread % warp_size / lanes;
      const unsigned side = thread % side_threads / warp_size * warp_size + served;
      const unsigned link = shuffle(own_link, served);
      if (served >= warp_size || side >= sides || is_near(link, microblock)) continue;
      const char* beyond = advance(arguments_.input, cell_of(link), C::layout.element_bytes);
      DGWAVE_UNROLL
      for (int round = 0; round < rounds; ++round) {
        const unsigned chunk = round * lanes + lane;
        if ((round + 1) * lanes > chunks && chunk >= chunks) continue;
        Team<C>::template copy<width>(trace(side) + chunk * width,
                                      beyond + (pick_byte(candidates[round], face_of(link)) * node_bytes +
                                                chunk % node_chunks * width));
      }
    }
  }

  /// Calls `work(i, slot, nodes of the slot)` for a thread's share of a face. Past its end the last slot
  /// repeats.
  template <class Work>
  DGWAVE_INLINE void over_slice(const Place& at, const Work& work) const {
    DGWAVE_UNROLL
    for (int i = 0; i < slice_nodes; ++i) {
      if constexpr (slices == 1) {
        work(i, i, Sweeper::nodes_of_slot(i));
      } else {
        const unsigned slot = i * slices + at.slice;
        const unsigned on_face = (i + 1) * slices <= face_nodes || slot < face_nodes ? slot : face_nodes - 1;
        work(i, on_face, nodes_of(on_face));
      }
    }
  }

  /// Short faces are not worth their way through shared memory.
  [[nodiscard]] DGWAVE_INLINE Traces read_traces(unsigned link) const {
    const char* beyond = advance(arguments_.input, cell_of(link), C::layout.element_bytes);
    Traces traces{};
    if (!place().among_first(slices)) return traces;
    over_slice(place(), [&](int i, unsigned /*slot*/, unsigned candidates) DGWAVE_LAMBDA {
      traces[i] = read<Real, fields>(beyond + pick_byte(candidates, face_of(link)) * node_bytes);
    });
    return traces;
  }

  [[nodiscard]] DGWAVE_INLINE Fluxes flux(int microblock, const Traces& traces) const {
    const Place at = place();
    const Record& mine = record(at.element);
    const auto coupling = read_coupling<C>(arguments_, mine.couplings[at.face]);
    const Matrix<Real, dim> frame = frame_of_face(mine.gradients, at.face);
    const Array<Real, dim> normal = -inverse_sqrt(dot(frame[0], frame[0])) * frame[0];

    const unsigned link = mine.links[at.face];
    const bool near = is_near(link, microblock);
    const char* beyond = near ? own(cell_of(link) % elements) : trace(at.side);
    const unsigned far_face = near ? face_of(link) : 4;

    Fluxes fluxes;
    over_slice(at, [&](int i, unsigned slot, unsigned candidates) DGWAVE_LAMBDA {
      const State far = staged_traces ? read_node(beyond + pick_byte(candidates, far_face, slot) * node_bytes)
                                      : traces[staged_traces ? 0 : i];
      const State jump = read_node(own(at.element, pick_byte(candidates, at.face))) - far;
      fluxes[i] = Products::project(frame, Physics::upwind(coupling, normal, jump));
    });
    return fluxes;
  }

  /// To the threads that will sweep them, in the first rows.
  DGWAVE_INLINE void pass_on(const Fluxes& fluxes) const {
    const Place at = place();
    DGWAVE_UNROLL
    for (int i = 0; i < slice_nodes; ++i) {
      const unsigned slot = i * slices + at.slice;
      if (at.among_first(slices) && slot < face_nodes) write_term(slot, at.side, fluxes[i]);
    }
  }

  /// Fills the other rows.
  DGWAVE_INLINE void project() const {
    const unsigned thread = team_.thread();
    const unsigned element = thread % elements;
    const Matrix<Real, dim> gradients = record(element).gradients;
    in_batches<node_bytes + 4>(
        [&](unsigned node) DGWAVE_LAMBDA {
          return Located{read_node(own(element, node)), slots_of(node)};
        },
        [&](unsigned /*node*/, const Located& found) DGWAVE_LAMBDA {
          DGWAVE_UNROLL
          for (int face = 0; face < faces; ++face) {
            const unsigned slot = pick_byte(found.slots, face);
            const Channels value = Products::project(frame_of_face(gradients, face), found.q);
            if (slot >= face_nodes) write_term(slot, face * elements + element, value);
          }
        });
  }
  struct Located {
    State q;
    unsigned slots;
  };

  DGWAVE_INLINE void sweep(const Fluxes& fluxes) const {
    using Value = typename Sweeper::Value;
    Array<Value, face_nodes> on_face;
    if constexpr (by_columns) {
      const unsigned column = team_.thread() * sizeof(Value);
      const auto fetch = [&](int slot)
                             DGWAVE_LAMBDA { return read<Real, channels / groups>(term(slot, column)); };
      DGWAVE_UNROLL
      for (int slot = 0; slot < face_nodes; ++slot) on_face[slot] = fetch(slot);
      Sweeper::run(on_face, fetch,
                   [&](int slot, const Value& value) DGWAVE_LAMBDA { write(term(slot, column), value); });
    } else {
      const Place at = place();
      DGWAVE_UNROLL
      for (int slot = 0; slot < face_nodes; ++slot)
        on_face[slot] = slices == 1 ? fluxes[slot % slice_nodes] : read_term(slot, at.side);
      const Matrix<Real, dim> frame = frame_of_face(record(at.element).gradients, at.face);
      const auto node_of = [&](int slot)
                               DGWAVE_LAMBDA { return pick_byte(Sweeper::nodes_of_slot(slot), at.face); };
      Sweeper::run(
          on_face,
          [&](int slot)
              DGWAVE_LAMBDA { return Products::project(frame, read_node(own(at.element, node_of(slot)))); },
          [&](int slot, const Value& value) DGWAVE_LAMBDA { write_term(node_of(slot), at.side, value); });
    }
  }

  /// Calls `put(node, get(node))` for this thread's nodes. The compiler moves no read of shared memory past a
  /// write, so several reads, of Bytes a node, come first.
  template <int Bytes, class Get, class Put>
  DGWAVE_INLINE void in_batches(const Get& get, const Put& put) const {
    constexpr int rounds = divide_up(nodes, node_lanes);
    constexpr int batch = divide_up(rounds, divide_up(rounds, larger(1, 384 / Bytes)));
    const unsigned lane = team_.thread() / elements;
    DGWAVE_UNROLL_BY(rounds > 3 * batch ? 1 : 3)
    for (int first = 0; first < rounds; first += batch) {
      Array<decltype(get(0)), batch> found;
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned node = (first + i) * node_lanes + lane;
        if (node < nodes) found[i] = get(node);
      }
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned node = (first + i) * node_lanes + lane;
        if (node < nodes) put(node, found[i]);
      }
    }
  }

  /// Replaces the nodes with coefficient x L input, plus the input if `add`.
  DGWAVE_INLINE void update(bool add) const {
    const unsigned element = team_.thread() % elements;
    const Matrix<Real, dim> gradients = record(element).gradients;
    const auto material = scaled_material<C>(arguments_, record(element).material);
    in_batches<faces * sizeof(Channels) + node_bytes>(
        [&](unsigned node) DGWAVE_LAMBDA {
          const unsigned slots = by_columns ? slots_of(node) : 0;
          const auto term_of = [&](int face) DGWAVE_LAMBDA {
            return read_term(by_columns ? pick_byte(slots, face) : node, face * elements + element);
          };
          auto sums = Products::spread(term_of(0));
          DGWAVE_UNROLL
          for (int direction = 0; direction < dim; ++direction)
            accumulate<Products>(sums, direction, term_of(direction + 1));
          State result = Physics::respond(material, Products::combine(gradients, sums));
          if (add || Physics::lossy) {
            const State q = read_node(own(element, node));
            if constexpr (Physics::lossy) result = result + Physics::loss(material, q);
            if (add) result = result + q;
          }
          return result;
        },
        [&](unsigned node, const State& result)
            DGWAVE_LAMBDA { write<Real, fields, width>(own(element, node), result); });
  }

  const StageArguments& arguments_;
  Team<C> team_;
};

template <class C>
DGWAVE_INLINE void run_stage(const StageArguments& arguments) {
  if constexpr (C::shape.is_hex()) {
    HexStage<C>(arguments).run();
  } else {
    MicroblockStage<C>(arguments).run();
  }
}

}  // namespace dgwave::cuda
