// A block of threads as the team of kernels/cubature/stage.hpp. In a product each warp takes 16 rows for all
// eight elements, and lane 4 g + t ends with every channel of rows g and g + 8 for its pair of them.
#pragma once

#include "kernels/cubature/stage.hpp"
#include "kernels/cuda/device/cubature_batch.cuh"
#include "kernels/cuda/device/observers.cuh"
#include "kernels/cuda/device/tensor_step.cuh"

namespace dgwave::cuda {

template <class S, PointCounts Counts, CubaturePlan ThePlan>
class BlockTeam : public BatchView<S, Counts, ThePlan> {
  using View = BatchView<S, Counts, ThePlan>;
  using View::arguments_;
  using Real = typename S::Real;
  static constexpr int faces = S::shape.faces, face_nodes = S::shape.face_nodes;
  static constexpr int threads = ThePlan.warps * warp_size, pairs = batch_lanes / 2;
  static constexpr int scratch_bytes = ThePlan.scratch_bytes(S::shape, Counts);
  static constexpr int plane = scratch_bytes / 2 / sizeof(Real), plane_lanes = batch_lanes / 2;

 public:
  using typename View::State;
  using typename View::Value;
  static constexpr int fused = ThePlan.fused;

  DGWAVE_INLINE explicit BlockTeam(const CubatureArguments& arguments)
      : View(arguments),
        scratch_(reinterpret_cast<Real*>(
            ThePlan.in_shared ? shared_memory() : advance(arguments.scratch, block_index(), scratch_bytes))) {
  }

  DGWAVE_INLINE void run() {
    over_batches([&]() DGWAVE_LAMBDA {
      this->prefetch();
      CubatureStage<typename S::Physics, BlockTeam>(*this).run();
    });
  }

  DGWAVE_INLINE void sum_energy() {
    double sum = 0;
    over_batches([&]() DGWAVE_LAMBDA {
      CubatureStage<typename S::Physics, BlockTeam>(*this).over_energies(
          [&](const Value& both)
              DGWAVE_LAMBDA { sum += static_cast<double>(both.even) + static_cast<double>(both.odd); });
    });
    store_half_of_block_sum(sum, threads, arguments_.partial_sums);
  }

  static DGWAVE_INLINE constexpr StageLayout layout() {
    constexpr StageLayout at = ThePlan.layout(S::shape, Counts);
    return at;
  }
  [[nodiscard]] DGWAVE_INLINE Value& slot(int at, int offset) const {
    return (&slot_of(View::pair(), at))[offset * plane_lanes / 2];
  }

  static DGWAVE_INLINE bool may_split() { return ThePlan.use.stretched; }
  static DGWAVE_INLINE Value inverse_root(Value value) {
    return {inverse_sqrt(value.even), inverse_sqrt(value.odd)};
  }

  DGWAVE_INLINE void sync() {
    sync_block();
    taken_ = 0;
  }

  /// From the last warp down, since that has the least else to do.
  template <class Work>
  DGWAVE_INLINE void each(int count, const Work& work) const {
    constexpr int at_once = threads / pairs;
    const int first = at_once - 1 - thread() / pairs;
    DGWAVE_UNROLL_BY(2)
    for (int round = 0; round < divide_up(count, at_once); ++round) {
      if (round * at_once + first < count) work(round * at_once + first);
    }
  }

  /// A thread keeps to one face. Several of its reads come first, so that they wait together.
  template <class Work>
  DGWAVE_INLINE void each_face(const Work& work) const {
    constexpr int slices = threads / pairs / faces, rounds = divide_up(face_nodes, slices);
    constexpr int at_once = divide_up(rounds, divide_up(rounds, 4));
    const int place = thread() / pairs, face = place / slices;
    if (slices * faces * pairs < threads && face >= faces) return;
    const auto links = this->links(face);
    DGWAVE_UNROLL_BY(1)
    for (int round = 0; round < rounds; round += at_once) {
      const int first = round * slices + place % slices;
      Array<State, at_once> here, jumps;
      DGWAVE_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const int slot = first + i * slices;
        const unsigned nodes = this->nodes_of_slot(slot < face_nodes ? slot : face_nodes - 1);
        here[i] = this->own(pick_byte(nodes, face));
        jumps[i] = here[i] - this->beyond(links, nodes);
      }
      work(face, [&](const auto& visit) DGWAVE_LAMBDA {
        DGWAVE_UNROLL
        for (int i = 0; i < at_once; ++i) {
          if (first + i * slices < face_nodes) visit(first + i * slices, here[i], jumps[i]);
        }
      });
    }
  }

  template <int Channels>
  struct Tile {
    const BlockTeam& team;
    int first_row, group, member;  // g and t
    Matrix<Value, Channels, 2> sums;

    template <int First, int Count>
    DGWAVE_INLINE void add(const PackedMatrix& matrix, Slots from) {
      // Rows g and g + 8 of a column come with one read.
      const Real* rows = reinterpret_cast<const Real*>(team.arguments_.matrices) +
                         (matrix.first + first_row * matrix.columns + 8 * group);
      if constexpr (ThePlan.instructions < 80) {
        DGWAVE_UNROLL_BY(4)
        for (int column = 0; column < matrix.columns; ++column) {
          const Value both = read_pair(rows + fragment_place({}, 0, column));
          DGWAVE_UNROLL
          for (int i = 0; i < Count; ++i) {
            const Value input = team.slot(column, from.first + i * from.stride);
            sums[First + i][0] += both.even * input;
            sums[First + i][1] += both.odd * input;
          }
        }
      } else {
        rows += 2 * member;
        const Real* inputs =
            reinterpret_cast<const Real*>(&team.slot_of(group / 2, from.first + member)) + group % 2;
        DGWAVE_UNROLL_BY(
            Counts.points * (ThePlan.use.kind == BlockKind::curved ? 4 : S::shape.fields) <= 200 ? 64 : 4)
        for (int column = 0; column < matrix.columns; column += product_depth) {
          const Value both = read_pair(rows + column * product_rows);
          DGWAVE_UNROLL
          for (int i = 0; i < Count; ++i) {
            Array<Value, 2>& sum = sums[First + i];
            tensor_step<ThePlan.instructions>(sum[0].even, sum[0].odd, sum[1].even, sum[1].odd, both.even,
                                              both.odd, inputs[(i * from.stride + column) * plane_lanes]);
          }
        }
      }
    }
  };

  /// The products between two barriers share out their tiles as one.
  template <int Channels, class Fetch, class Terms, class Finish>
  DGWAVE_INLINE void product(int rows, const Fetch& fetch, const Terms& terms, const Finish& finish) {
    const int own = thread();
    const int first = (own / warp_size + ThePlan.warps - taken_) % ThePlan.warps;
    taken_ = (taken_ + divide_up(rows, product_rows)) % ThePlan.warps;
    DGWAVE_UNROLL_BY(1)
    for (int row = first * product_rows; row < rows; row += ThePlan.warps * product_rows) {
      Tile<Channels> tile{*this, row, own % warp_size / 4, own % 4, {}};
      const Array<int, 2> own_rows{row + tile.group, row + tile.group + product_rows / 2};
      const auto inside = [&](int half)
                              DGWAVE_LAMBDA { return rows % product_rows == 0 || own_rows[half] < rows; };
      const Array<decltype(fetch(0)), 2> fetched{fetch(inside(0) ? own_rows[0] : rows - 1),
                                                 fetch(inside(1) ? own_rows[1] : rows - 1)};
      terms(tile);
      DGWAVE_UNROLL
      for (int half = 0; half < 2; ++half) {
        Array<Value, Channels> sums;
        DGWAVE_UNROLL
        for (int i = 0; i < Channels; ++i) sums[i] = tile.sums[i][half];
        if (inside(half)) finish(own_rows[half], sums, fetched[half]);
      }
      if (rows <= ThePlan.warps * product_rows) break;  // which the compiler does not see by itself
    }
  }

 private:
  template <class Work>
  DGWAVE_INLINE void over_batches(const Work& work) {
    const int first = arguments_.first_batch + block_index();
    this->open(first);
    clear();
    for (int batch = first; batch < arguments_.end_batch; batch += block_count()) {
      this->take(batch);
      work();
    }
  }

  /// The rows that pad a product meet zeros in its matrix, but must be finite.
  DGWAVE_INLINE void clear() {
    for (int i = thread_index(); i < 2 * plane; i += threads) scratch_[i] = 0;
    sync();
  }

  static DGWAVE_INLINE int thread() { return static_cast<int>(opaque(thread_index(), threads)); }

  [[nodiscard]] DGWAVE_INLINE Value& slot_of(int pair, int number) const {
    return *reinterpret_cast<Value*>(scratch_ + (pair / 2 * plane + pair % 2 * 2) + number * plane_lanes);
  }

  Real* scratch_;
  int taken_ = 0;  // warps that have had one more tile than the others since the last barrier
};

}  // namespace dgwave::cuda
