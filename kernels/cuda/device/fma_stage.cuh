// One whole stage, output = base + coefficient (L input + loads), by the sparse operators of bernstein.hpp.
// Their cost a node does not grow with the order, and their weights are constants in the code. With
// products.hpp,
//
//     -Q q_t = sum_f A(g_f) (dq/dx_f - lift_f d_f),
//
// and all faces' terms are the same sweep. Each team takes microblocks in turn, through four phases:
//
//   gather   the copy engines bring the microblock, and its neighbours' traces, to shared memory
//   flux     a thread for each face finds its channels
//   sweep    the same thread, or one for each group of channels, leaves its face's term at every node
//   update   sum the terms, apply the material, add the loads, and store whole lines
//
// Neighbouring lanes serve neighbouring elements, so with an odd element stride no two meet in a bank. While
// one team waits on memory, the others on its multiprocessor compute.
#pragma once

#include "kernels/cuda/device/loads.cuh"
#include "kernels/cuda/device/sweep.cuh"

namespace dgwave::cuda {

template <class C>
class FmaStage {
  using Physics = typename C::Physics;
  using Products = typename C::Products;
  using Real = typename C::Real;
  using State = typename C::State;
  using Channels = typename C::Channels;
  using Record = typename C::Record;

  static constexpr int dim = C::shape.dim, faces = C::shape.faces, fields = C::shape.fields;
  static constexpr int nodes = C::shape.nodes, face_nodes = C::shape.face_nodes;
  static constexpr int elements = C::plan.elements, slices = C::plan.slices, groups = C::plan.groups;
  static constexpr int node_bytes = C::layout.node_bytes, stride = C::layout.element_stride;
  static constexpr int width = C::layout.node_width, slice_threads = C::layout.slice_threads;
  static constexpr int sides = elements * faces;  // numbered [face][element]
  static constexpr int group_channels = C::shape.channels / groups;
  static constexpr int slice_nodes = divide_up(face_nodes, slices);
  static constexpr bool near_faces = C::plan.shared_operators;

  using Sweeper = Sweep<dim, C::shape.order, Real, group_channels>;
  using Term = typename Sweeper::Value;
  using Fluxes = Array<Channels, slice_nodes>;
  static constexpr int term_width = access_width(sizeof(Term));

  /// A thread's face, and its share of the work on it.
  struct Place {
    unsigned side, slice, element, face;

    DGWAVE_INLINE explicit Place(unsigned thread)
        : side(thread % slice_threads),
          slice(thread / slice_threads),
          element(side % elements),
          face(side / elements) {}
    [[nodiscard]] DGWAVE_INLINE bool busy() const { return sides == slice_threads || side < sides; }
  };

 public:
  DGWAVE_INLINE explicit FmaStage(const StageArguments& arguments) : arguments_(arguments) {}

  DGWAVE_INLINE void run() {
    int microblock = team_.first_microblock(arguments_);
    unsigned link = link_in(microblock);
    for (int turn = 0; microblock < arguments_.microblocks; turn ^= 1) {
      const int next = microblock + team_.leap(arguments_);
      gather(microblock, link);
      link = link_in(next);
      team_.finish_stores();
      team_.hand_over();
      team_.fetch(arguments_, microblock, team_.memory(), own());
      team_.finish_copies(turn);
      team_.prefetch(arguments_, microblock, next);

      Fluxes fluxes;
      in_slice<slices>(
          place(), [&]<int Slice>(const Place& at) DGWAVE_LAMBDA { fluxes = flux<Slice>(at, microblock); });
      const bool near_load = record(0).near_load != 0;
      team_.sync();
      if constexpr (slices > 1) {
        in_slice<slices>(place(),
                         [&]<int Slice>(const Place& at) DGWAVE_LAMBDA { pass_on<Slice>(at, fluxes); });
        team_.sync();
      }
      in_slice<groups>(place(), [&]<int Group>(const Place& at) DGWAVE_LAMBDA { sweep<Group>(at, fluxes); });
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
  /// Terms are [group][node][chunk of channels][side].
  [[nodiscard]] DGWAVE_INLINE char* term(int group, unsigned node, unsigned side) const {
    return trace(0) + (group * nodes + node) * unsigned{sides * sizeof(Term)} + side * term_width;
  }
  static DGWAVE_INLINE State read_node(const char* at) { return read<Real, fields, width>(at); }
  static DGWAVE_INLINE Term read_term(const char* at) {
    return read<Real, group_channels, term_width, sides>(at);
  }
  static DGWAVE_INLINE void write_term(char* at, const Term& value) {
    write<Real, group_channels, term_width, sides>(at, value);
  }

  [[nodiscard]] DGWAVE_INLINE Place place() const { return Place(team_.thread()); }

  /// Calls `work<Slice>(place)` in the first Count slices. Whole warps take each branch, and it holds no
  /// barrier.
  template <int Count, class Work>
  static DGWAVE_INLINE void in_slice(const Place& at, const Work& work) {
    if constexpr (Count > 1) in_slice<Count - 1>(at, work);
    if (at.slice == Count - 1 && at.busy()) work.template operator()<Count - 1>(at);
  }

  /// Read a turn early, since the gathering starts before the records arrive.
  [[nodiscard]] DGWAVE_INLINE unsigned link_in(int microblock) const {
    const Place at = place();
    if (microblock >= arguments_.microblocks || !at.busy()) return 0;
    return reinterpret_cast<const Record*>(arguments_.records)[microblock * elements + at.element]
        .links[at.face];
  }

  static DGWAVE_INLINE bool is_near(unsigned link, int microblock) {
    return near_faces && link / 4 - microblock * elements < elements;
  }

  /// Lanes run along a face, so that a request touches few lines. A warp serves its own lanes' sides, in turn
  /// with the other slices.
  DGWAVE_INLINE void gather(int microblock, unsigned own_link) const {
    constexpr int lanes = C::plan.face_lanes, at_once = warp_size / lanes;
    constexpr int node_chunks = node_bytes / width, chunks = face_nodes * node_chunks;
    constexpr int rounds = divide_up(chunks, lanes);
    const Place at = place();
    const unsigned lane = at.side % lanes;
    Array<unsigned, rounds> candidates;
    DGWAVE_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const unsigned chunk = round * lanes + lane;
      candidates[round] =
          reinterpret_cast<const unsigned*>(arguments_.face_table)[chunk < chunks ? chunk / node_chunks : 0];
    }
    constexpr int turns = divide_up(sides < warp_size ? sides : warp_size, at_once * slices);
    DGWAVE_UNROLL_BY(rounds > 2 ? 4 : 8)
    for (int turn = 0; turn < turns; ++turn) {
      const unsigned served = (turn * slices + at.slice) * at_once + at.side % warp_size / lanes;
      const unsigned side = at.side / warp_size * warp_size + served;
      const unsigned link = shuffle(own_link, served);
      if (served >= warp_size || side >= sides || is_near(link, microblock)) continue;
      const char* beyond = advance(arguments_.input, link / 4, C::layout.element_bytes);
      DGWAVE_UNROLL
      for (int round = 0; round < rounds; ++round) {
        const unsigned chunk = round * lanes + lane;
        if ((round + 1) * lanes > chunks && chunk >= chunks) continue;
        Team<C>::template copy<width>(
            trace(side) + chunk * width,
            beyond + (pick_byte(candidates[round], link % 4) * node_bytes + chunk % node_chunks * width));
      }
    }
  }

  template <int Slice, class Work>
  static DGWAVE_INLINE void over_slice(const Work& work) {
    constexpr int end = (Slice + 1) * slice_nodes;
    DGWAVE_UNROLL
    for (int slot = Slice * slice_nodes; slot < (end < face_nodes ? end : face_nodes); ++slot) work(slot);
  }

  template <int Slice>
  [[nodiscard]] DGWAVE_INLINE Fluxes flux(const Place& at, int microblock) const {
    const Record& mine = record(at.element);
    const auto coupling = read_coupling<C>(arguments_, mine.couplings[at.face]);
    const Matrix<Real, dim> frame = frame_of_face(mine.gradients, at.face);
    const Array<Real, dim> normal = -inverse_sqrt(dot(frame[0], frame[0])) * frame[0];

    // A neighbour in the same microblock was not gathered.
    const unsigned link = mine.links[at.face];
    const bool near = is_near(link, microblock);
    const char* beyond = near ? own(link / 4 % elements) : trace(at.side);
    const unsigned far_face = near ? link % 4 : 4;

    Fluxes fluxes{};
    over_slice<Slice>([&](int slot) DGWAVE_LAMBDA {
      const unsigned far_node = near_faces ? pick_byte(Sweeper::nodes_of_slot(slot), far_face, slot) : slot;
      const State jump = read_node(own(at.element, pick_byte(Sweeper::nodes_of_slot(slot), at.face))) -
                         read_node(beyond + far_node * node_bytes);
      fluxes[slot % slice_nodes] = Products::project(frame, Physics::upwind(coupling, normal, jump));
    });
    return fluxes;
  }

  /// To the thread that will sweep each, in the place of the term that it will leave there.
  template <int Slice>
  DGWAVE_INLINE void pass_on(const Place& at, const Fluxes& fluxes) const {
    over_slice<Slice>([&](int slot) DGWAVE_LAMBDA {
      DGWAVE_UNROLL
      for (int group = 0; group < groups; ++group) {
        Term part;
        DGWAVE_UNROLL
        for (int i = 0; i < group_channels; ++i)
          part[i] = fluxes[slot % slice_nodes][group * group_channels + i];
        write_term(term(group, slot, at.side), part);
      }
    });
  }

  template <int Group>
  DGWAVE_INLINE void sweep(const Place& at, const Fluxes& fluxes) const {
    Array<Term, face_nodes> on_face;
    if constexpr (slices == 1) {
      on_face = fluxes;
    } else {
      DGWAVE_UNROLL
      for (int slot = 0; slot < face_nodes; ++slot) on_face[slot] = read_term(term(Group, slot, at.side));
    }
    const Matrix<Real, dim> frame = frame_of_face(record(at.element).gradients, at.face);
    Sweeper::run(
        on_face,
        [&](int slot) DGWAVE_LAMBDA {
          const State q = read_node(own(at.element, pick_byte(Sweeper::nodes_of_slot(slot), at.face)));
          return slice<Group * group_channels, group_channels>(Products::project(frame, q));
        },
        [&](int slot, const Term& value) DGWAVE_LAMBDA {
          write_term(term(Group, pick_byte(Sweeper::nodes_of_slot(slot), at.face), at.side), value);
        });
  }

  [[nodiscard]] DGWAVE_INLINE Channels term_of_face(unsigned element, unsigned node, int face) const {
    Channels channels;
    DGWAVE_UNROLL
    for (int group = 0; group < groups; ++group) {
      const Term part = read_term(term(group, node, face * elements + element));
      DGWAVE_UNROLL
      for (int i = 0; i < group_channels; ++i) channels[group * group_channels + i] = part[i];
    }
    return channels;
  }

  /// Replaces the nodes with coefficient x L input, plus the input if `add`.
  DGWAVE_INLINE void update(bool add) const {
    constexpr int lanes = C::layout.team_threads / elements;
    constexpr int rounds = divide_up(nodes, lanes);
    constexpr int batch =
        divide_up(rounds, divide_up(rounds, larger(1, 384 / (faces * sizeof(Channels) + node_bytes))));
    const unsigned thread = team_.thread();
    const unsigned element = thread % elements;
    const Matrix<Real, dim> gradients = record(element).gradients;
    const auto material = scaled_material<C>(arguments_, record(element).material);
    DGWAVE_UNROLL_BY(rounds > 3 * batch ? 1 : 3)
    for (int first = 0; first < rounds; first += batch) {
      Array<State, batch> results;
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned node = (first + i) * lanes + thread / elements;
        if (node >= nodes) continue;
        auto sums = Products::spread(term_of_face(element, node, 0));
        DGWAVE_UNROLL
        for (int direction = 0; direction < dim; ++direction)
          accumulate<Products>(sums, direction, term_of_face(element, node, direction + 1));
        results[i] = Physics::respond(material, Products::combine(gradients, sums));
        if (add || Physics::lossy) {
          const State q = read_node(own(element, node));
          if constexpr (Physics::lossy) results[i] = results[i] + Physics::loss(material, q);
          if (add) results[i] = results[i] + q;
        }
      }
      DGWAVE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const unsigned node = (first + i) * lanes + thread / elements;
        if (node < nodes) write<Real, fields, width>(own(element, node), results[i]);
      }
    }
  }

  const StageArguments& arguments_;
  Team<C> team_;
};

}  // namespace dgwave::cuda
