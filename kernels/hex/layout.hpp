// Where things lie for quadrilaterals and hexahedra. Shared by host and device.
//
// Their nodes are Gauss-Lobatto points, which are also their quadrature. So the mass is diagonal, whatever
// varies is a value at each node, and a derivative couples only the nodes of one line along an axis.
#pragma once

#include "kernels/problem/shape.hpp"
#include "kernels/problem/stage_use.hpp"

namespace dgwave {

/// What the hexahedra of one block share.
struct HexClass {
  HexMap map = HexMap::brick;
  bool graded = false;
  bool damped = false;          // by the PML's plain damping
  unsigned char stretched = 0;  // a bit for each axis that the PML stretches. The cell is extruded along it

  [[nodiscard]] DGWAVE_INLINE constexpr bool stretches(int axis) const {
    return (stretched >> axis & 1) != 0;
  }
  [[nodiscard]] DGWAVE_INLINE constexpr int stretched_before(int axis) const {
    return (axis > 0 && stretches(0) ? 1 : 0) + (axis > 1 && stretches(1) ? 1 : 0) +
           (axis > 2 && stretches(2) ? 1 : 0);
  }
};

/// A curl is taken of the fields' covariant components, for which an axis needs the tangents along the next
/// two. With its metric alone, distorted cells would lose an order to fields that are gradients.
DGWAVE_INLINE constexpr bool is_covariant(const Shape& shape) {
  return shape.equation == Equation::maxwell && shape.dim == 3;
}

/// Offsets into one element's data, and the size of its memory. With x the map from the unit cube and J its
/// determinant, the metric of an axis is J times the gradient of that coordinate.
struct HexLayout {
  int slopes;  // [axis]: one over a brick's widths
  int rates;   // [axis], of the PML
  /// Trilinear: [corner][dim], the coefficients of x. The bits of a corner say which coordinates each
  /// multiplies. Curved: [axis][vector][dim][node of the line][line], the metric or those two tangents.
  int geometry;
  int inverse_volumes;  // curved: [node], 1 / J
  int materials;        // graded: [coefficient][node]
  int decays;           // damped: [node]
  int data;
  int memory;  // [stretched axis][channel][node of the line][line]
};

DGWAVE_INLINE constexpr HexLayout hex_layout(const Shape& shape, const HexClass& of) {
  const bool curved = of.map == HexMap::curved;
  HexLayout at{0, shape.dim, 2 * shape.dim, 0, 0, 0, 0, 0};
  at.inverse_volumes =
      at.geometry + (curved ? (is_covariant(shape) ? 2 : 1) * shape.dim * shape.dim * shape.nodes
                     : of.map == HexMap::trilinear ? shape.dim << shape.dim
                                                   : 0);
  at.materials = at.inverse_volumes + (curved ? shape.nodes : 0);
  at.decays = at.materials + (of.graded ? shape.coefficients * shape.nodes : 0);
  at.data = at.decays + (of.damped ? shape.nodes : 0);
  at.memory = of.stretched_before(3) * shape.channels * shape.nodes;
  return at;
}

/// From one node to the next along an axis.
DGWAVE_INLINE constexpr int node_stride(const Shape& shape, int axis) {
  return axis == shape.dim - 1 ? 1 : axis == 0 ? shape.face_nodes : shape.order + 1;
}

/// Where a line along an axis meets the faces. Lines are numbered as a face's nodes, but with an even count
/// those along z are transposed, which spares a GPU's shared memory its bank conflicts.
DGWAVE_INLINE constexpr FaceIndex line_index(const Shape& shape, int axis, int line) {
  const int count = shape.order + 1;
  return axis == 2 && count % 2 == 0 ? FaceIndex{line % count, line / count}
                                     : FaceIndex{line / count, line % count};
}

/// The node of an element at which that line starts.
DGWAVE_INLINE constexpr int first_node(const Shape& shape, int axis, FaceIndex on_face) {
  if (shape.dim == 2) return on_face.fast * node_stride(shape, 1 - axis);
  return on_face.slow * node_stride(shape, axis == 0 ? 1 : 0) +
         on_face.fast * node_stride(shape, axis == 2 ? 1 : 2);
}

/// The node of the element beyond a face that a line meets. A ghost's face 0 is its first nodes.
DGWAVE_INLINE constexpr int node_beyond(const Shape& shape, FaceIndex own, unsigned link, unsigned turn) {
  const int face = face_of(link);
  return first_node(shape, face / 2, turned_index(own, turn, shape.order)) +
         face % 2 * shape.order * node_stride(shape, face / 2);
}

/// The derivative of a trilinear map by one coordinate.
template <int Dim, class Real>
DGWAVE_INLINE Array<Real, Dim> trilinear_tangent(const Real* coefficients, const Array<Real, Dim>& place,
                                                 int by) {
  Array<Real, Dim> sum{};
  DGWAVE_UNROLL
  for (int corner = 0; corner < 1 << Dim; ++corner) {
    if ((corner >> (Dim - 1 - by) & 1) == 0) continue;
    Real factor = 1;
    DGWAVE_UNROLL
    for (int axis = 0; axis < Dim; ++axis)
      factor *= axis != by && (corner >> (Dim - 1 - axis) & 1) != 0 ? place[axis] : 1;
    DGWAVE_UNROLL
    for (int i = 0; i < Dim; ++i) sum[i] += factor * coefficients[corner * Dim + i];
  }
  return sum;
}

/// From the tangents along the axes after it, in cyclic order. In 2D there is one.
template <class T, int Dim>
DGWAVE_INLINE Array<T, Dim> metric_from(int axis, const Array<T, Dim>& next, const Array<T, Dim>& last) {
  if constexpr (Dim == 3) {
    return cross(next, last);
  } else {
    return axis == 0 ? Array<T, 2>{next[1], -next[0]} : Array<T, 2>{-next[1], next[0]};
  }
}

template <int Dim, class Real>
DGWAVE_INLINE Array<Real, Dim> trilinear_metric(const Real* coefficients, const Array<Real, Dim>& place,
                                                int axis) {
  return metric_from(axis, trilinear_tangent(coefficients, place, (axis + 1) % Dim),
                     trilinear_tangent(coefficients, place, (axis + 2) % Dim));
}

/// J at a node. A brick's is its measure.
template <int Dim, class Real>
DGWAVE_INLINE Real volume_at(const HexClass& of, const HexLayout& at, const Real* data, Real measure,
                             int node, const Array<Real, Dim>& place) {
  if (of.map == HexMap::brick) return measure;
  if (of.map == HexMap::curved) return 1 / data[at.inverse_volumes + node];
  return dot(trilinear_metric(data + at.geometry, place, 0), trilinear_tangent(data + at.geometry, place, 0));
}

/// Along an axis, the fields part into transmission lines: A(e_axis) swaps a force and a flow, with a sign.
/// Channel 2 k is the force of pair k, and the next is its flow.
struct FieldPair {
  int force, flow, sign, wave;
};

template <class Physics>
DGWAVE_INLINE constexpr FieldPair field_pair(int axis, int number) {
  FieldPair pair{-1, 0, 0, 0};
  for (int left = number; left >= 0;) {
    ++pair.force;
    if (Physics::is_force(pair.force) && Physics::wave_along(axis, pair.force) >= 0) --left;
  }
  Array<int, Physics::dim> along{};
  Array<int, Physics::fields> force{};
  along[axis] = force[pair.force] = 1;
  const Array<int, Physics::fields> flux = Physics::flux(along, force);
  while (flux[pair.flow] == 0) ++pair.flow;
  return {pair.force, pair.flow, flux[pair.flow], Physics::wave_along(axis, pair.force)};
}

}  // namespace dgwave
