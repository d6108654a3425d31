// The sizes that a kernel is specialised on. Shared by host and device.
#pragma once

#include "core/cell_shape.hpp"
#include "core/link.hpp"
#include "kernels/physics/equation_id.hpp"
#include "kernels/physics/riemann.hpp"

namespace dgwave {

constexpr int max_order = 10, max_simplex_order = 8;

constexpr int highest_order(CellShape cell) { return cell == CellShape::hex ? max_order : max_simplex_order; }

enum class Precision { f32, f64 };

struct Shape {
  Equation equation;
  int dim, order;
  Precision precision;
  CellShape cell;
  bool anisotropic;

  // These follow from the above: see shape_of.
  int faces, nodes, face_nodes;
  int fields, forces, waves, coefficients, responses, channels, sums, fed_fields;
  int real_bytes;

  [[nodiscard]] constexpr bool is_hex() const { return cell == CellShape::hex; }
  [[nodiscard]] constexpr unsigned long element_values() const { return 1UL * nodes * fields; }
  [[nodiscard]] constexpr unsigned long trace_values() const { return 1UL * face_nodes * fields; }
};

constexpr int simplex_nodes(int dim, int order) { return node_count(CellShape::simplex, dim, order); }

constexpr int max_fields = 9, max_nodes = node_count(CellShape::hex, 3, max_order),
              max_face_nodes = node_count(CellShape::hex, 2, max_order),
              max_trace_values = max_fields * max_face_nodes;

template <class Physics>
constexpr Shape shape_of(Equation equation, int order, Precision precision, CellShape cell,
                         bool anisotropic) {
  return {equation,
          Physics::dim,
          order,
          precision,
          cell,
          anisotropic,
          face_count(cell, Physics::dim),
          node_count(cell, Physics::dim, order),
          node_count(cell, Physics::dim - 1, order),
          Physics::fields,
          Physics::forces,
          Physics::waves,
          Physics::coefficients,
          Physics::responses,
          Physics::Products::channels,
          Physics::Products::sums,
          Physics::Products::fed_fields,
          precision == Precision::f64 ? 8 : 4};
}

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace dgwave
