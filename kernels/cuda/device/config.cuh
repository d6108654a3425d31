// What one kernel is specialised on, and the memory accesses that all kernels use.
#pragma once

#include "kernels/cuda/device/arguments.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave::cuda {

template <Equation Which, int Dim, int Order, class RealType, CellShape Cell = CellShape::simplex,
          bool IsAnisotropic = false>
struct Specialisation {
  using Physics = typename MediumOf<PhysicsOf<Which, Dim>, IsAnisotropic>::Type;
  using Products = typename Physics::Products;
  using Real = RealType;
  using State = Array<Real, Physics::fields>;
  using Channels = Array<Real, Products::channels>;
  using Material = Array<Real, Physics::coefficients>;
  using Record = typename RecordOf<Cell, Real, Dim>::Type;
  static constexpr Shape shape = shape_of<Physics>(
      Which, Order, sizeof(Real) == 8 ? Precision::f64 : Precision::f32, Cell, IsAnisotropic);
  static_assert(sizeof(Record) == record_bytes(shape));
};

template <class Specialised, Plan ThePlan>
struct Config : Specialised {
  static constexpr Plan plan = ThePlan;
  static constexpr Layout layout = layout_of(Specialised::shape, ThePlan);
};

/// A copy of a constant, to which device code may take a reference.
template <auto Value>
DGWAVE_INLINE constexpr auto constant() {
  constexpr auto copy = Value;
  return copy;
}

template <class Real, int Bytes>
struct alignas(Bytes) Chunk {
  Array<Real, Bytes / sizeof(Real)> values;
};

/// Reads an array in accesses of Width bytes, Stride of them apart.
template <class Real, int Count, int Width = access_width(Count * sizeof(Real)), int Stride = 1>
DGWAVE_INLINE Array<Real, Count> read(const char* from) {
  constexpr int each = Width / sizeof(Real);
  Array<Real, Count> values;
  DGWAVE_UNROLL
  for (int first = 0; first < Count; first += each) {
    const Chunk<Real, Width> chunk = reinterpret_cast<const Chunk<Real, Width>*>(from)[first / each * Stride];
    DGWAVE_UNROLL
    for (int i = 0; i < each; ++i) values[first + i] = chunk.values[i];
  }
  return values;
}

template <class Real, int Count, int Width = access_width(Count * sizeof(Real)), int Stride = 1>
DGWAVE_INLINE void write(char* to, const Array<Real, Count>& values) {
  constexpr int each = Width / sizeof(Real);
  DGWAVE_UNROLL
  for (int first = 0; first < Count; first += each) {
    Chunk<Real, Width> chunk;
    DGWAVE_UNROLL
    for (int i = 0; i < each; ++i) chunk.values[i] = values[first + i];
    reinterpret_cast<Chunk<Real, Width>*>(to)[first / each * Stride] = chunk;
  }
}

/// `at` moved on by `count` items of `bytes` each. State arrays pass 4 GB, so this is done in 64 bits.
template <class Byte>
DGWAVE_INLINE Byte* advance(Byte* at, unsigned count, unsigned bytes) {
  return at + static_cast<unsigned long long>(count) * bytes;
}

/// Arguments come in both precisions, since a kernel in single may hold no double.
template <class Real>
DGWAVE_INLINE Real in_precision(const float& f32, const double& f64) {
  if constexpr (sizeof(Real) == 4) {
    return f32;
  } else {
    return f64;
  }
}

template <class Real, class Arguments>
DGWAVE_INLINE Real coefficient_of(const Arguments& arguments) {
  return in_precision<Real>(arguments.coefficient_f32, arguments.coefficient_f64);
}

template <class S>
DGWAVE_INLINE auto read_coupling(const StageArguments& arguments, unsigned row) {
  using Real = typename S::Real;
  constexpr int waves = S::shape.waves;
  const auto entries =
      read<Real, 4 * waves>(advance(arguments.coupling_table, row, 4 * waves * sizeof(Real)));
  Array<Coupling<Real>, waves> coupling;
  DGWAVE_UNROLL
  for (int i = 0; i < waves; ++i)
    coupling[i] = {entries[4 * i], entries[4 * i + 1], entries[4 * i + 2], entries[4 * i + 3]};
  return coupling;
}

/// Times minus the stage's coefficient. The response is linear in the material, the cheapest place for that.
template <class S>
DGWAVE_INLINE typename S::Material scaled_material(const StageArguments& arguments, unsigned row) {
  using Real = typename S::Real;
  return -coefficient_of<Real>(arguments) * read<Real, S::shape.coefficients>(advance(
                                                arguments.material_table, row, sizeof(typename S::Material)));
}

}  // namespace dgwave::cuda
