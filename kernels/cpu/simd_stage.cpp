// SIMD lanes run across the elements of a microblock, so the physics needs no shuffles and the order is a
// run-time size.
#include "kernels/cpu/simd_stage.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave::cpu {
namespace {

template <class Physics, class Real>
class Microblock {
  using Vector = typename Simd<Real, DGWAVE_VECTOR_BYTES>::Vector;
  using Products = typename Physics::Products;
  using State = Array<Vector, Physics::fields>;
  using Channels = Array<Vector, Products::channels>;
  static constexpr int lanes = Simd<Real, DGWAVE_VECTOR_BYTES>::lanes;
  static constexpr int dim = Physics::dim;
  static constexpr int faces = dim + 1;

  using Sums = Array<Vector, Products::sums>;
  using Faces = Array<Channels, faces>;

 public:
  Microblock(const StageData<Real>& data, std::size_t number, Real* scratch)
      : data_(data),
        number_(number),
        nodes_(data.shape.nodes),
        face_nodes_(data.shape.face_nodes),
        face_ys_(face_nodes_ * (data.shape.order + dim) / (data.shape.order + 1)),
        gradients_(reinterpret_cast<const Matrix<Vector, dim>*>(data.gradients)[number]),
        own_(reinterpret_cast<const State*>(data.input) + number * nodes_),
        y_(reinterpret_cast<Faces*>(scratch)),
        slopes_(reinterpret_cast<Sums*>(y_ + face_ys_ + nodes_)) {}

  void step() const {
    // The fluxes wait where the y off the faces will be.
    Faces* fluxes = y_ + face_ys_;
    for (int face = 0; face < faces; ++face) project_face(face, fluxes);
    lift(fluxes);
    differentiate();
    data_.shape.anisotropic ? update<Anisotropic<Physics>>() : update<Physics>();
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

  void project_face(int face, Faces* fluxes) const {
    const std::size_t first = number_ * lanes * faces + face;
    const int count = face_nodes_;
    Array<State, simplex_nodes(dim - 1, max_simplex_order)> beyond;
    for (int lane = 0; lane < lanes; ++lane) {
      const std::size_t link = data_.links[first + std::size_t{faces} * lane];
      const Real* element =
          data_.input + cell_of(link) / lanes * lanes * nodes_ * Physics::fields + cell_of(link) % lanes;
      const int* offsets = data_.face_offsets + face_of(link) * count;
      Real* to = reinterpret_cast<Real*>(&beyond) + lane;
      for (int j = 0; j < count; ++j, to += Physics::fields * lanes) {
        const Real* from = element + offsets[j];
        DGWAVE_UNROLL
        for (std::size_t i = 0; i < Physics::fields; ++i) to[i * lanes] = from[i * lanes];
      }
    }

    const Matrix<Vector, dim> frame = frame_of_face(gradients_, face);
    Vector length = dot(frame[0], frame[0]);
    for (int lane = 0; lane < lanes; ++lane) length[lane] = static_cast<Real>(__builtin_sqrt(length[lane]));
    const Array<Vector, dim> normal = (Real(-1) / length) * frame[0];
    const auto coupling =
        gather<Array<Coupling<Vector>, Physics::waves>>(data_.coupling_table, data_.couplings + first, faces);
    const int* offsets = data_.face_offsets + std::ptrdiff_t{face} * count;
    const auto* own = reinterpret_cast<const Real*>(own_);
    for (int j = 0; j < count; ++j) {
      const State& here = *reinterpret_cast<const State*>(own + offsets[j]);
      fluxes[j][face] = Products::project(frame, Physics::upwind(coupling, normal, here - beyond[j]));
    }
  }

  /// All faces at once, since their stencils are the same.
  void lift(const Faces* fluxes) const {
    using Row = Array<Vector, faces * Products::channels>;
    constexpr int width = faces * Products::channels;
    const Stencils<Real> stencils = data_.stencils;
    const auto* u = reinterpret_cast<const Row*>(fluxes);
    Row* y = reinterpret_cast<Row*>(y_);
    const int on_face = face_ys_;
    for (int b = 0; b < on_face; ++b) {
      const Array<Tap<Real>, 3> taps = stencils.face_terms[b];
      DGWAVE_UNROLL
      for (int i = 0; i < width; ++i) {
        Vector sum = taps[0].weight * u[taps[0].node][i] + taps[1].weight * u[taps[1].node][i];
        if constexpr (dim == 3) sum += taps[2].weight * u[taps[2].node][i];
        y[b][i] = sum;
      }
    }
    for (int slot = 0, count = nodes_; slot < count; ++slot) {
      const Array<int, 3> parents = stencils.parents[slot];
      DGWAVE_UNROLL
      for (int i = 0; i < width; ++i) {
        Vector sum = y[parents[0]][i] + y[parents[1]][i];
        if constexpr (dim == 3) sum += y[parents[2]][i];
        y[on_face + slot][i] = sum;
      }
    }
  }

  /// The volume terms are of one order less. They are summed there, and raised once.
  void differentiate() const {
    Array<Matrix<Vector, dim>, dim> frames;
    DGWAVE_UNROLL
    for (int direction = 0; direction < dim; ++direction)
      frames[direction] = frame_along(gradients_, direction);
    const State* own = own_;
    const Array<int, 4>* shifts = data_.stencils.shifts;
    Sums* slopes = slopes_;
    for (int node = 0, count = nodes_ - face_nodes_; node < count; ++node) {
      Sums sums{};
      DGWAVE_UNROLL
      for (int direction = 0; direction < dim; ++direction) {
        const State change = own[shifts[node][direction + 1]] - own[shifts[node][0]];
        accumulate<Products>(sums, direction, Products::project(frames[direction], change));
      }
      slopes[node] = sums;
    }
  }

  template <class Medium>
  void update() const {
    const auto material =
        (Vector{} - data_.coefficient) * gather<Array<Vector, Medium::coefficients>>(
                                             data_.material_table, data_.materials + number_ * lanes, 1);
    const Matrix<Vector, dim> gradients = gradients_;
    const Stencils<Real> stencils = data_.stencils;
    const Faces* y = y_;
    const Sums* slopes = slopes_;
    const State* base = reinterpret_cast<const State*>(data_.base) + number_ * nodes_;
    State* output = reinterpret_cast<State*>(data_.output) + number_ * nodes_;
    for (int node = 0, count = nodes_; node < count; ++node) {
      const Array<Tap<Real>, 4>& lifts = stencils.lifts[node];
      Sums sums = Products::spread(times(lifts[0].weight, y[lifts[0].node][0]));
      DGWAVE_UNROLL
      for (int face = 1; face < faces; ++face)
        accumulate<Products>(sums, face - 1, times(lifts[face].weight, y[lifts[face].node][face]));
      DGWAVE_UNROLL
      for (int j = 0; j < faces; ++j)
        sums = sums + times(stencils.raising[node][j].weight, slopes[stencils.raising[node][j].node]);
      State change = Medium::respond(material, Products::combine(gradients, sums));
      if constexpr (Medium::lossy) change = change + Medium::loss(material, own_[node]);
      output[node] = base[node] + change;
    }
  }

  template <int Count>
  static DGWAVE_INLINE Array<Vector, Count> times(Real factor, const Array<Vector, Count>& values) {
    return (factor - Vector{}) * values;
  }

  const StageData<Real>& data_;
  std::size_t number_;
  int nodes_, face_nodes_, face_ys_;
  const Matrix<Vector, dim>& gradients_;
  const State* own_;
  Faces* y_;
  Sums* slopes_;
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
  using Vector = typename Simd<Real, DGWAVE_VECTOR_BYTES>::Vector;
  constexpr int chains = 12;
  Array<Vector, chains> sums;
  for (int i = 0; i < chains; ++i) sums[i] = Vector{} + (sink + static_cast<Real>(i));
  const Vector factor = Vector{} + Real(0.999);
  for (long round = 0; round < rounds; ++round) {
    DGWAVE_UNROLL
    for (int i = 0; i < chains; ++i) sums[i] = sums[i] * factor + factor;
  }
  const Vector total = dot(sums, sums);
  for (int lane = 0; lane < Simd<Real, DGWAVE_VECTOR_BYTES>::lanes; ++lane) sink += total[lane];
  return 2.0 * chains * Simd<Real, DGWAVE_VECTOR_BYTES>::lanes * static_cast<double>(rounds);
}

template void simd_stage<DGWAVE_VECTOR_BYTES>(const StageData<float>&, std::size_t, std::size_t, float*);
template void simd_stage<DGWAVE_VECTOR_BYTES>(const StageData<double>&, std::size_t, std::size_t, double*);
template double spin_multiply_adds<DGWAVE_VECTOR_BYTES>(long, float&);
template double spin_multiply_adds<DGWAVE_VECTOR_BYTES>(long, double&);

}  // namespace dgwave::cpu
