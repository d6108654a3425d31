// One whole stage, output = base + coefficient (L input + loads), by dense products on the tensor cores.
// Each team takes microblocks in turn, through three phases:
//
//   faces      gather the neighbours' traces, and put each face node's channels in shared memory, once
//   products   lift and differentiate, with elements as the rows of small matrix products
//   update     apply the material, add the loads, and store whole lines
//
// While one team waits on memory, the others on its multiprocessor compute.
#pragma once

#include "kernels/cuda/device/loads.cuh"
#include "kernels/cuda/device/tensor_tile.cuh"

namespace dgwave::cuda {

template <class C>
class TensorStage {
  using Physics = typename C::Physics;
  using Products = typename C::Products;
  using Real = typename C::Real;
  using State = typename C::State;
  using Channels = typename C::Channels;
  using Record = typename C::Record;
  using Tile = TensorTile<C>;
  using Sums = Array<typename Tile::Accumulator, Products::sums>;

  static constexpr int dim = C::shape.dim, faces = C::shape.faces, nodes = C::shape.nodes;
  static constexpr int fields = C::shape.fields, channels = C::shape.channels;
  static constexpr int elements = C::plan.elements, rows = 2, columns = C::layout.columns;
  static constexpr int node_bytes = C::layout.node_bytes, stride = C::layout.element_stride;
  static constexpr int state_bytes = elements * C::layout.element_bytes;
  static constexpr int node_width = C::layout.node_width;
  static constexpr int face_width = access_width(sizeof(Channels) / C::plan.groups);
  static constexpr bool staged = C::plan.staged;
  /// Short products are unrolled whole; long ones would overflow the instruction cache.
  static constexpr int unrolling = C::layout.volume_steps * columns * channels <= 200 ? 64 : 3;

  /// The channels and the fields of one half of a team, or of a whole one.
  template <int Half>
  struct Part {
    static constexpr bool whole = C::plan.groups == 1;
    static constexpr int first_channel = Half * channels / 2,
                         last_channel = first_channel + channels / C::plan.groups;
    static constexpr int count = whole       ? fields
                                 : Half == 0 ? Products::fed_fields
                                             : fields - Products::fed_fields;
    static constexpr int first = whole                      ? 0
                                 : Half == 0                ? Products::first_fed
                                 : Products::first_fed == 0 ? Products::fed_fields
                                                            : 0;
  };
  using First = Part<0>;
  using Second = Part<C::plan.groups - 1>;
  static constexpr int half_threads = C::layout.team_threads / C::plan.groups;
  /// A thread's fields of its nodes.
  using Results =
      Matrix<Array<Real, (First::count > Second::count ? First::count : Second::count)>, rows, columns>;

 public:
  DGWAVE_INLINE explicit TensorStage(const StageArguments& arguments) : arguments_(arguments) {}

  DGWAVE_INLINE void run() {
    int microblock = team_.first_microblock(arguments_);
    const int leap = team_.leap(arguments_);

    // When staged, the two buffers trade places: the next nodes arrive where the spent face values were.
    constexpr int records_bytes = round_up(elements * C::layout.record_bytes, 16);
    const auto records = [&](int turn) { return team_.memory() + turn * records_bytes; };
    const auto buffer = [&](int turn) { return records(2) + (staged ? turn * C::layout.buffer_bytes : 0); };

    team_.sync();
    if (microblock < arguments_.end_microblock) team_.fetch(arguments_, microblock, records(0), buffer(0));
    copy_tables();

    for (int turn = 0; microblock < arguments_.end_microblock; microblock += leap, turn ^= 1) {
      const int next = microblock + leap;
      records_ = reinterpret_cast<const Record*>(records(turn));
      own_ = staged ? buffer(turn) : advance(arguments_.input, microblock, state_bytes);
      face_values_ = buffer(turn ^ 1);
      team_.prefetch(arguments_, microblock, next);
      team_.finish_copies(turn);

      team_.template share<elements * faces * C::plan.face_lanes>(
          [&](unsigned item) { project_face(microblock, item); });
      team_.sync();

      const bool base_is_staged = staged && arguments_.base == arguments_.input;
      Results results;
      in_own_part([&]<class P>(P, const Tile& tile) {
        results = respond<P>(tile, multiply<P>(tile), base_is_staged);
      });
      const bool near_load = records_[0].near_load[0] != 0;
      team_.hand_over();

      if (next < arguments_.end_microblock)
        team_.fetch(arguments_, next, records(turn ^ 1), buffer(turn ^ 1));
      in_own_part([&]<class P>(P, const Tile& tile) { put<P>(tile, results, buffer(turn)); });
      team_.hand_over();

      deliver(team_, arguments_, microblock, buffer(turn), near_load, base_is_staged);
    }
    team_.finish_stores();
  }

 private:
  [[nodiscard]] DGWAVE_INLINE const char* operators() const {
    return C::plan.shared_operators ? shared_memory() + C::layout.face_table_bytes : arguments_.operators;
  }

  /// Calls `work` with this thread's Part and Tile. Whole warps take each branch, and it holds no barrier.
  template <class Work>
  DGWAVE_INLINE void in_own_part(const Work& work) const {
    const unsigned thread = team_.thread();
    const Tile tile(thread % half_threads);
    if (C::plan.groups == 1 || thread < half_threads) return work(First(), tile);
    work(Second(), tile);
  }

  DGWAVE_INLINE void copy_tables() const {
    constexpr int table = C::layout.face_table_bytes;
    DGWAVE_UNROLL_BY(4)
    for (unsigned at = 16 * thread_index(); at < C::layout.teams_offset; at += 16 * C::layout.threads) {
      const char* from = at < table ? arguments_.face_table + at : arguments_.operators + (at - table);
      write(shared_memory() + at, read<unsigned, 4>(from));
    }
    sync_block();
  }

  [[nodiscard]] DGWAVE_INLINE State own_node(unsigned element, unsigned node) const {
    return read<Real, fields, node_width>(
        own_ + (element * (staged ? stride : C::layout.element_bytes) + node * node_bytes));
  }

  /// Face values are [face][node][chunk of channels][place]. For the tensor products, which read four nodes
  /// at once, the places are shuffled by node, so that neither those reads nor the writes meet in a bank.
  [[nodiscard]] DGWAVE_INLINE char* face_value(unsigned face, unsigned node, unsigned place) const {
    constexpr unsigned padded_nodes = C::layout.face_steps * tensor_depth;
    const unsigned shuffled = place ^ (node % tensor_depth * (32 / face_width) % elements);
    return face_values_ +
           ((face * padded_nodes + node) * elements * unsigned{sizeof(Channels)} + shuffled * face_width);
  }

  /// The element nodes of one thread's run of face nodes, a byte each.
  static DGWAVE_INLINE auto face_nodes(unsigned face, unsigned part) {
    constexpr int words = C::layout.face_words;
    return read<unsigned, words>(shared_memory() + (face * C::plan.face_lanes + part) * words * 4);
  }

  DGWAVE_INLINE void project_face(int microblock, unsigned item) const {
    constexpr int lanes = C::plan.face_lanes;
    constexpr int slots = C::layout.face_slots;
    constexpr int padded_nodes = C::layout.face_steps * tensor_depth;
    const unsigned element = item % elements;
    const unsigned part = item / elements % lanes;
    const unsigned face = item / lanes / elements;
    const Record& record = records_[element];

    const unsigned link = record.links[face];
    const char* beyond = advance(arguments_.input, link / 4, C::layout.element_bytes);
    if constexpr (staged) {
      const unsigned local = link / 4 - microblock * elements;
      if (local < elements) beyond = own_ + local * stride;
    }
    const auto far_nodes = face_nodes(link % 4, part);
    const auto near_nodes = face_nodes(face, part);
    const auto node_at = [](const auto& list, int slot) { return list[slot / 4] >> (slot % 4 * 8) & 0xffU; };
    Array<State, slots> far;
    DGWAVE_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (slot >= C::shape.face_nodes) continue;
      far[slot] = read<Real, fields, node_width>(beyond + node_at(far_nodes, slot) * node_bytes);
    }

    const auto coupling = read_coupling<C>(arguments_, record.couplings[face]);
    const Matrix<Real, dim> frame = frame_of_face(record.gradients, face);
    const Array<Real, dim> normal = -inverse_sqrt(dot(frame[0], frame[0])) * frame[0];

    // Nodes past the face's last meet zeros in the lift, but must be finite.
    Array<Channels, slots> values{};
    DGWAVE_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (slot >= C::shape.face_nodes) continue;
      const State jump = own_node(element, node_at(near_nodes, slot)) - far[slot];
      values[slot] = Products::project(frame, Physics::upwind(coupling, normal, jump));
    }
    const unsigned place = row_of_element(element, C::layout.spread);
    DGWAVE_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if ((lanes - 1) * slots + slot >= padded_nodes && part * slots + slot >= padded_nodes) continue;
      write<Real, channels, face_width, elements>(face_value(face, part * slots + slot, place), values[slot]);
    }
  }

  /// Adds one step: `target(channel)` is the accumulator for each of the rows' values.
  template <class P, class Target>
  DGWAVE_INLINE void accumulate(const Tile& tile, const Array<Channels, rows>& values, int step,
                                const Target& target) const {
    const typename Tile::Operand operand = tile.operand(operators(), step);
    DGWAVE_UNROLL
    for (int channel = P::first_channel; channel < P::last_channel; ++channel) {
      Array<Real, rows> column;
      DGWAVE_UNROLL
      for (int row = 0; row < rows; ++row) column[row] = values[row][channel];
      Tile::accumulate(target(channel), column, operand);
    }
  }

  template <class P, class Target>
  DGWAVE_INLINE void lift(const Tile& tile, int face, const Target& target) const {
    DGWAVE_UNROLL_BY(unrolling)
    for (int step = 0; step < C::layout.face_steps; ++step) {
      Array<Channels, rows> values;
      DGWAVE_UNROLL
      for (int row = 0; row < rows; ++row) {
        values[row] = read<Real, channels, face_width, elements>(
            face_value(face, tile.input(0), tile.place(row)) +
            step * tensor_depth * elements * int{sizeof(Channels)});
      }
      accumulate<P>(tile, values, face * C::layout.face_steps + step, target);
    }
  }

  /// The operators' steps are those of each face's -lift, then [volume step][direction].
  template <class P>
  [[nodiscard]] DGWAVE_INLINE Sums multiply(const Tile& tile) const {
    Sums sums;
    Array<typename Tile::Accumulator, channels> lifted{};
    lift<P>(
        tile, 0, [&](int channel) -> auto& { return lifted[channel]; });
    DGWAVE_UNROLL
    for (int at = 0; at < rows * columns; ++at) {
      const auto spread = Products::spread(pick(lifted, at / columns, at % columns));
      DGWAVE_UNROLL
      for (int i = 0; i < Products::sums; ++i) sums[i][at / columns][at % columns] = spread[i];
    }
    DGWAVE_UNROLL
    for (int direction = 0; direction < dim; ++direction) {
      lift<P>(
          tile,
          direction + 1, [&](int channel) -> auto& { return sums[Products::target(direction, channel)]; });
    }

    Array<Matrix<Real, dim>, rows> gradients;
    DGWAVE_UNROLL
    for (int row = 0; row < rows; ++row) gradients[row] = records_[tile.element(row)].gradients;
    DGWAVE_UNROLL_BY(unrolling)
    for (int step = 0; step < C::layout.volume_steps; ++step) {
      const bool inside = (step + 1) * tensor_depth <= nodes || tile.input(step) < nodes;
      Array<State, rows> q;
      DGWAVE_UNROLL
      for (int row = 0; row < rows; ++row)
        q[row] = own_node(tile.element(row), inside ? tile.input(step) : nodes - 1);
      DGWAVE_UNROLL
      for (int direction = 0; direction < dim; ++direction) {
        Array<Channels, rows> values;
        DGWAVE_UNROLL
        for (int row = 0; row < rows; ++row)
          values[row] = Products::project(frame_along(gradients[row], direction), q[row]);
        accumulate<P>(
            tile, values, faces * C::layout.face_steps + step * dim + direction, [&](int channel) -> auto& {
              return sums[Products::target(direction, channel)];
            });
      }
    }
    return sums;
  }

  /// One node's entries of several accumulators.
  template <int Count>
  static DGWAVE_INLINE Array<Real, Count> pick(const Array<typename Tile::Accumulator, Count>& sums, int row,
                                               int column) {
    Array<Real, Count> values;
    DGWAVE_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = sums[i][row][column];
    return values;
  }

  /// coefficient x L input, plus the input if `add`. The compiler drops the other part's fields.
  template <class P>
  [[nodiscard]] DGWAVE_INLINE Results respond(const Tile& tile, const Sums& sums, bool add) const {
    Results results;
    DGWAVE_UNROLL
    for (int row = 0; row < rows; ++row) {
      const Record& record = records_[tile.element(row)];
      const Matrix<Real, dim> gradients = record.gradients;
      const auto material = scaled_material<C>(arguments_, record.material);
      DGWAVE_UNROLL
      for (int column = 0; column < columns; ++column) {
        State value = Physics::respond(material, Products::combine(gradients, pick(sums, row, column)));
        if ((add || Physics::lossy) && tile.output(column) < nodes) {
          const State own = own_node(tile.element(row), tile.output(column));
          if constexpr (Physics::lossy) value = value + Physics::loss(material, own);
          if (add) value = value + own;
        }
        DGWAVE_UNROLL
        for (int i = 0; i < P::count; ++i) results[row][column][i] = value[P::first + i];
      }
    }
    return results;
  }

  template <class P>
  DGWAVE_INLINE void put(const Tile& tile, const Results& results, char* buffer) const {
    constexpr int offset = P::first * sizeof(Real);
    constexpr int width = access_width(node_width | offset | P::count * int{sizeof(Real)});
    DGWAVE_UNROLL
    for (int at = 0; at < rows * columns; ++at) {
      const unsigned node = tile.output(at % columns);
      if (node >= nodes) continue;
      write<Real, P::count, width>(
          buffer + (tile.element(at / columns) * stride + node * node_bytes + offset),
          slice<0, P::count>(results[at / columns][at % columns]));
    }
  }

  const StageArguments& arguments_;
  Team<C> team_;
  // Of the microblock in hand.
  const Record* records_ = nullptr;
  const char* own_ = nullptr;
  char* face_values_ = nullptr;
};

}  // namespace dgwave::cuda
