#include "kernels/cpu/simd_cubature.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/cubature/stage.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave::cpu {
namespace {

constexpr int tile_rows = 4, tile_channels = 3;  // twelve sums fit any processor's registers

/// sums[channel][row] = matrix[column][row] x inputs[channel][column].
template <int Count, class Real, class Vector>
__attribute__((noinline)) void multiply(const Real* matrix, int rows, int columns, const Vector* inputs,
                                        int stride, Array<Vector, tile_rows>* sums) {
  Matrix<Vector, Count, tile_rows> held{};
  for (int column = 0; column < columns; ++column, matrix += rows) {
    DGWAVE_UNROLL
    for (int row = 0; row < tile_rows; ++row) {
      DGWAVE_UNROLL
      for (int i = 0; i < Count; ++i) held[i][row] += matrix[row] * inputs[i * stride + column];
    }
  }
  DGWAVE_UNROLL
  for (int i = 0; i < Count; ++i) sums[i] = held[i];
}

/// One thread, with an element in each lane of its vectors.
template <class Real, int Fields>
class SimdTeam {
  static constexpr int lanes = Simd<Real, DGWAVE_VECTOR_BYTES>::lanes;

 public:
  using Value = typename Simd<Real, DGWAVE_VECTOR_BYTES>::Vector;
  using State = Array<Value, Fields>;
  static constexpr int fused = 1;
  static constexpr bool any_medium = true;

  SimdTeam(const BatchData<Real>& data, Real* scratch)
      : data_(data),
        slots_(reinterpret_cast<Value*>(scratch)),
        gathered_(reinterpret_cast<State*>(slots_ + data.layout.slots)) {
    const int nodes = data.shape.nodes, face_nodes = data.shape.face_nodes;
    for (int lane = 0; lane < lanes; ++lane) {
      Real* to = reinterpret_cast<Real*>(gathered_) + lane;
      const auto copy = [&](const Real* node) {
        DGWAVE_UNROLL
        for (int i = 0; i < Fields; ++i, to += lanes) *to = node[std::ptrdiff_t{i} * lanes];
      };
      for (int node = 0; node < nodes; ++node) copy(data.input + place_of(data.elements[lane], node));
      for (int face = 0; face < data.shape.faces; ++face) {
        const int link = static_cast<int>(data.links[face * lanes + lane]);
        for (int i = 0; i < face_nodes; ++i)
          copy(data.input + place_of(cell_of(link), data.face_nodes[face_of(link) * face_nodes + i]));
      }
    }
  }

  static void release_nodes() {}
  [[nodiscard]] const StageLayout& layout() const { return data_.layout; }
  [[nodiscard]] const ElementLayout& element() const { return data_.element; }
  [[nodiscard]] const BlockClass& of() const { return data_.batch.of; }
  [[nodiscard]] Value coefficient() const { return data_.coefficient - Value{}; }
  [[nodiscard]] Value shift() const { return data_.shift - Value{}; }
  [[nodiscard]] int node_above(int node, int vertex) const { return data_.nodes_above[4 * node + vertex]; }

  [[nodiscard]] Value& slot(int at, int offset) const { return slots_[at + offset]; }
  [[nodiscard]] Value datum(int at, int offset = 0) const {
    return reinterpret_cast<const Value*>(data_.data)[at + offset];
  }
  [[nodiscard]] Value input_memory(int at, int offset = 0) const {
    return reinterpret_cast<const Value*>(data_.input_memory)[at + offset];
  }
  [[nodiscard]] Value base_memory(int at, int offset = 0) const {
    return reinterpret_cast<const Value*>(data_.base_memory)[at + offset];
  }
  [[nodiscard]] Value& output_memory(int at, int offset = 0) const {
    return reinterpret_cast<Value*>(data_.output_memory)[at + offset];
  }
  [[nodiscard]] const State& own(int node) const { return gathered_[node]; }
  void add_to_memory(int at, int offset, const Value& value) const { output_memory(at, offset) += value; }

  [[nodiscard]] bool is_anisotropic() const { return data_.shape.anisotropic; }
  template <class Physics>
  [[nodiscard]] __attribute__((noinline)) State respond_anisotropic(int site, const State& t) const {
    const bool uniform = of().kind == BlockKind::pml;
    Array<Value, Anisotropic<Physics>::responses> row;
    for (int i = 0; i < Anisotropic<Physics>::responses; ++i)
      row[i] = datum(element().materials, uniform ? i : site + i * layout().points);
    return Anisotropic<Physics>::respond(row, t);
  }

  /// `finish` reads it, lane by lane.
  static State base(int /*node*/) { return {}; }
  __attribute__((noinline)) void finish(int node, const State& /*base*/, const State& rate) const {
    const State change = coefficient() * rate;
    for (int lane = 0; lane < data_.batch.count; ++lane) {
      const std::size_t first = place_of(data_.elements[lane], node);
      DGWAVE_UNROLL
      for (std::size_t i = 0; i < Fields; ++i)
        data_.output[first + i * lanes] = data_.base[first + i * lanes] + change[i][lane];
    }
  }

  static Value inverse_root(Value value) {
    for (int lane = 0; lane < lanes; ++lane) value[lane] = static_cast<Real>(__builtin_sqrt(value[lane]));
    return 1 / value;
  }

  static bool may_split() { return true; }
  static void sync() {}

  template <class Work>
  static DGWAVE_INLINE void each(int count, const Work& work) {
    for (int item = 0; item < count; ++item) work(item);
  }

  template <class Work>
  DGWAVE_INLINE void each_face(const Work& work) const {
    const int count = data_.shape.face_nodes;
    for (int face = 0; face < data_.shape.faces; ++face) {
      work(face, [&](const auto& visit) {
        for (int slot = 0, item = face * count; slot < count; ++slot, ++item) {
          const State& q = own(data_.face_nodes[item]);
          visit(slot, q, q - gathered_[data_.shape.nodes + item]);
        }
      });
    }
  }

  template <int Channels>
  struct Tile {
    const Real* matrices;  // at the tile's first row
    const Value* slots;
    Matrix<Value, Channels, tile_rows> sums;

    template <int First, int Count>
    DGWAVE_INLINE void add(const PackedMatrix& matrix, Slots from) {
      constexpr int now = Count == tile_channels + 1 ? 2 : Count < tile_channels ? Count : tile_channels;
      multiply<now>(matrices + matrix.first, matrix.rows, matrix.columns, slots + from.first, from.stride,
                    &sums[First]);
      if constexpr (now < Count)
        add<First + now, Count - now>(matrix, {from.first + now * from.stride, from.stride});
    }
  };

  template <int Channels, class Fetch, class Terms, class Finish>
  DGWAVE_INLINE void product(int rows, const Fetch& fetch, const Terms& terms, const Finish& finish) const {
    Tile<Channels> tile;
    tile.slots = slots_;
    for (int row = 0; row < rows; ++row) {
      tile.matrices = data_.matrices + row;
      if (row % tile_rows == 0) terms(tile);
      Array<Value, Channels> sums;
      DGWAVE_UNROLL
      for (int i = 0; i < Channels; ++i) sums[i] = tile.sums[i][row % tile_rows];
      finish(row, sums, fetch(row));
    }
  }

 private:
  /// In a state array, which is [microblock][node][field][lane].
  [[nodiscard]] std::size_t place_of(std::size_t element, int node) const {
    return (element / lanes * data_.shape.nodes + node) * Fields * lanes + element % lanes;
  }

  const BatchData<Real>& data_;
  Value* slots_;
  State* gathered_;  // the elements' nodes, then the traces beyond their faces
};

template <class Physics, class Real>
__attribute__((noinline)) void step_batch(const BatchData<Real>& data, Real* scratch) {
  SimdTeam<Real, Physics::fields> team(data, scratch);
  CubatureStage<Physics, decltype(team)>(team).run();
}

}  // namespace

template <int VectorBytes, class Real>
void simd_cubature(const BatchData<Real>& data, Real* scratch) {
  with_physics(data.shape.equation, data.shape.dim,
               [&]<class Physics>(Physics) { step_batch<Physics>(data, scratch); });
}

template void simd_cubature<DGWAVE_VECTOR_BYTES>(const BatchData<float>&, float*);
template void simd_cubature<DGWAVE_VECTOR_BYTES>(const BatchData<double>&, double*);

}  // namespace dgwave::cpu
