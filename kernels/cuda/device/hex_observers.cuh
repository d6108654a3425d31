// What the observers do differently on hexahedra, whose mass is diagonal and whose basis is a product.
#pragma once

#include "kernels/cuda/device/config.cuh"

namespace dgwave::cuda {

/// Twice one node's part of the energy.
template <class S>
DGWAVE_INLINE typename S::Real hex_energy_at(const EnergyArguments& arguments, unsigned element, int node,
                                             const typename S::State& q) {
  using Real = typename S::Real;
  constexpr int dim = S::shape.dim, count = S::shape.order + 1;
  const auto& record = reinterpret_cast<const typename S::Record*>(arguments.records)[element];
  const HexLayout at = hex_layout(constant<S::shape>(), record.of);
  const Real* data = reinterpret_cast<const Real*>(arguments.hex_data) + record.data;
  const Real measure = reinterpret_cast<const Real*>(arguments.measures)[element];
  Array<Real, dim> place;
  DGWAVE_UNROLL
  for (int axis = 0; axis < dim; ++axis)
    place[axis] = reinterpret_cast<const Real*>(
        arguments.line_points)[node / node_stride(constant<S::shape>(), axis) % count];
  auto material = read<Real, S::shape.coefficients>(
      advance(arguments.material_table, record.material, sizeof(typename S::Material)));
  DGWAVE_UNROLL
  for (int i = 0; i < S::shape.coefficients; ++i) {
    if (record.of.graded) material[i] = data[at.materials + i * S::shape.nodes + node];
  }
  const Real volume = measure == 0 ? 0 : volume_at(record.of, at, data, measure, node, place);
  return reinterpret_cast<const Real*>(arguments.mass_root)[node] * volume *
         S::Physics::inner(material, q, q);
}

/// The fields at one point of an element's lattice. `values` is [node of a line][point of a line].
template <class S, int Axis = 0>
DGWAVE_INLINE typename S::State hex_value_at(const typename S::Real* values, const char* nodes, int point) {
  if constexpr (Axis == S::shape.dim) {
    return read<typename S::Real, S::shape.fields>(nodes);
  } else {
    constexpr int count = S::shape.order + 1, stride = node_stride(S::shape, Axis);
    typename S::State sum{};
    DGWAVE_UNROLL_BY(Axis + 1 == S::shape.dim ? count : 1)
    for (int i = 0; i < count; ++i) {
      sum = sum + values[i * count + point / stride % count] *
                      hex_value_at<S, Axis + 1>(values, nodes + i * stride * sizeof sum, point);
    }
    return sum;
  }
}

}  // namespace dgwave::cuda
