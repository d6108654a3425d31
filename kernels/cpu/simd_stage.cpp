// SIMD lanes run across the elements of a microblock, so the physics needs no shuffles and the order is a
// run-time size. Nothing here may call a shared inline function that is not DGWAVE_INLINE: the linker
// could keep this file's copy for processors that lack its instructions.
#include "kernels/cpu/simd_stage.hpp"

namespace dgwave::cpu {
namespace {

template <class Real>
struct Simd {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias
  typedef Real Vector __attribute__((vector_size(DGWAVE_VECTOR_BYTES)));
  static constexpr int lanes = DGWAVE_VECTOR_BYTES / sizeof(Real);
};

template <class Physics, class Real>
class Microblock {
  using Vector = typename Simd<Real>::Vector;
  using Products = typename Physics::Products;
  using State = Array<Vector, Physics::fields>;
  using Channels = Array<Vector, Products::channels>;
  static constexpr int lanes = Simd<Real>::lanes;
  static constexpr int dim = Physics::dim;
  static constexpr int faces = dim + 1;

 public:
  Microblock(const StageData<Real>& data, std::size_t number, Real* scratch)
      : data_(data),
        number_(number),
        nodes_(data.shape.nodes),
        face_nodes_(data.shape.face_nodes),
        gradients_(reinterpret_cast<const Matrix<Vector, dim>*>(data.gradients)[number]),
        own_(reinterpret_cast<const State*>(data.input) + number * nodes_),
        columns_(reinterpret_cast<Channels*>(scratch)) {}

  void step() {
    Channels* column = columns_;
    for (int face = 0; face < faces; ++face) {
      const Matrix<Vector, dim> frame = frame_of_face(gradients_, face);
      if (face > 0) {
        for (int node = 0; node < nodes_; ++node) *column++ = Products::project(frame, own_[node]);
      }
      project_face(face, frame, column);
      column += face_nodes_;
    }
    const auto material = gather<Array<Vector, Physics::coefficients>>(data_.material_table,
                                                                       data_.materials + number_ * lanes, 1);
    for (int first = 0; first < nodes_; first += tile_rows) update_tile(first, material);
  }

 private:
  /// For each lane, the row of `table` that `rows` names.
  template <class Row>
  static DGWAVE_INLINE Row gather(const Real* table, const std::uint32_t* rows, std::size_t stride) {
    constexpr int width = sizeof(Row) / sizeof(Vector);
    Array<Vector, width> values;
    for (int i = 0; i < width; ++i) {
      Vector across{};
      _Pragma("GCC unroll 16") for (int lane = 0; lane < lanes; ++lane) {
        across[lane] = table[std::size_t{rows[lane * stride]} * width + i];
      }
      values[i] = across;
    }
    return __builtin_bit_cast(Row, values);
  }

  void project_face(int face, const Matrix<Vector, dim>& frame, Channels* column) const {
    const std::size_t first = number_ * lanes * faces + face;
    Array<State, simplex_nodes(dim - 1, max_order)> beyond;
    for (int lane = 0; lane < lanes; ++lane) {
      const std::size_t link = data_.links[first + std::size_t{faces} * lane];
      const Real* element =
          data_.input + link / 4 / lanes * lanes * nodes_ * Physics::fields + link / 4 % lanes;
      const int* offsets = data_.face_offsets + link % 4 * face_nodes_;
      Real* to = reinterpret_cast<Real*>(&beyond) + lane;
      for (int j = 0; j < face_nodes_; ++j, to += Physics::fields * lanes) {
        const Real* from = element + offsets[j];
        DGWAVE_UNROLL
        for (std::size_t i = 0; i < Physics::fields; ++i) to[i * lanes] = from[i * lanes];
      }
    }

    Vector length = dot(frame[0], frame[0]);
    for (int lane = 0; lane < lanes; ++lane) length[lane] = static_cast<Real>(__builtin_sqrt(length[lane]));
    const Array<Vector, dim> normal = (Real(-1) / length) * frame[0];
    const auto coupling =
        gather<Array<Coupling<Vector>, Physics::waves>>(data_.coupling_table, data_.couplings + first, faces);
    const int* offsets = data_.face_offsets + std::ptrdiff_t{face} * face_nodes_;
    for (int j = 0; j < face_nodes_; ++j) {
      const State& here = *reinterpret_cast<const State*>(reinterpret_cast<const Real*>(own_) + offsets[j]);
      column[j] = Products::project(frame, Physics::upwind(coupling, normal, here - beyond[j]));
    }
  }

  /// A tile of the operator times `count` columns, two channels at a time.
  static DGWAVE_INLINE Array<Channels, tile_rows> multiply(const Real* op, const Channels* column,
                                                           int count) {
    Array<Channels, tile_rows> product;
    DGWAVE_UNROLL
    for (int channel = 0; channel < Products::channels; channel += 2) {
      Matrix<Vector, tile_rows, 2> sum{};
      _Pragma("GCC unroll 2") for (std::ptrdiff_t k = 0; k < count; ++k) {
        DGWAVE_UNROLL
        for (int row = 0; row < tile_rows; ++row) {
          sum[row][0] += op[k * tile_rows + row] * column[k][channel];
          sum[row][1] += op[k * tile_rows + row] * column[k][channel + 1];
        }
      }
      DGWAVE_UNROLL
      for (int row = 0; row < tile_rows; ++row) {
        product[row][channel] = sum[row][0];
        product[row][channel + 1] = sum[row][1];
      }
    }
    return product;
  }

  void update_tile(int first, const Array<Vector, Physics::coefficients>& material) const {
    const Real* op = data_.operators + std::ptrdiff_t{first} * operator_columns(data_.shape);
    Array<Array<Vector, Products::sums>, tile_rows> sums;
    const auto lifted = multiply(op, columns_, face_nodes_);
    DGWAVE_UNROLL
    for (int row = 0; row < tile_rows; ++row) sums[row] = Products::spread(lifted[row]);
    DGWAVE_UNROLL
    for (int direction = 0; direction < dim; ++direction) {
      const std::ptrdiff_t start = face_nodes_ + direction * (nodes_ + face_nodes_);
      const auto product = multiply(op + start * tile_rows, columns_ + start, nodes_ + face_nodes_);
      DGWAVE_UNROLL
      for (int row = 0; row < tile_rows; ++row) {
        DGWAVE_UNROLL
        for (int c = 0; c < Products::channels; ++c)
          sums[row][Products::target(direction, c)] += product[row][c];
      }
    }
    const Vector coefficient = Vector{} + data_.coefficient;
    const State* base = reinterpret_cast<const State*>(data_.base) + number_ * nodes_ + first;
    State* output = reinterpret_cast<State*>(data_.output) + number_ * nodes_ + first;
    for (int row = 0; row < tile_rows && first + row < nodes_; ++row) {
      State response = Physics::respond(material, Products::combine(gradients_, sums[row]));
      if constexpr (Physics::lossy) response = response + Physics::loss(material, own_[first + row]);
      output[row] = base[row] - coefficient * response;
    }
  }

  const StageData<Real>& data_;
  std::size_t number_;
  int nodes_, face_nodes_;
  const Matrix<Vector, dim>& gradients_;
  const State* own_;
  Channels* columns_;
};

}  // namespace

template <int VectorBytes, class Real>
void simd_stage(const StageData<Real>& data, std::size_t first, std::size_t last, Real* scratch) {
  with_physics(data.shape.equation, data.shape.dim, [&]<class Physics>(Physics) {
    for (std::size_t number = first; number < last; ++number)
      Microblock<Physics, Real>(data, number, scratch).step();
  });
}

template <int VectorBytes, class Real>
double spin_multiply_adds(long rounds, Real& sink) {
  using Vector = typename Simd<Real>::Vector;
  constexpr int chains = 12;
  Array<Vector, chains> sums;
  for (int i = 0; i < chains; ++i) sums[i] = Vector{} + (sink + static_cast<Real>(i));
  const Vector factor = Vector{} + Real(0.999);
  for (long round = 0; round < rounds; ++round) {
    DGWAVE_UNROLL
    for (int i = 0; i < chains; ++i) sums[i] = sums[i] * factor + factor;
  }
  const Vector total = dot(sums, sums);
  for (int lane = 0; lane < Simd<Real>::lanes; ++lane) sink += total[lane];
  return 2.0 * chains * Simd<Real>::lanes * static_cast<double>(rounds);
}

template void simd_stage<DGWAVE_VECTOR_BYTES>(const StageData<float>&, std::size_t, std::size_t, float*);
template void simd_stage<DGWAVE_VECTOR_BYTES>(const StageData<double>&, std::size_t, std::size_t, double*);
template double spin_multiply_adds<DGWAVE_VECTOR_BYTES>(long, float&);
template double spin_multiply_adds<DGWAVE_VECTOR_BYTES>(long, double&);

}  // namespace dgwave::cpu
