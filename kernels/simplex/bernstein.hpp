// Fields are stored as coefficients of Bernstein's polynomials, N! / a! x^a in barycentric coordinates x, one
// for each "node" a of N. As with nodal values, those with a_f = 0 are the trace on face f. But here the
// derivative and the lift take a few terms a node at any order (Chan and Warburton, SIAM J. Sci. Comput. 39,
// 2017). With c the coefficients, and u those of a function on face f:
//
//     (dc/dx_f)_a = sum_j a_j c_(a - e_j + e_f),
//     (lift u)_a  = (-1)^a_f y_(a + e_f) / (a + e_f)!,   where, for the nodes b of N + 1,
//             y_b = b! sum_j b_j u_(b - e_j)             on the face,
//             y_b = sum_(j != f) y_(b - e_f + e_j)       off it.
//
// Both are written here for face 0, in terms of "slots". Any other face renumbers the nodes: see
// node_of_slot.
#pragma once

#include "kernels/problem/shape.hpp"

namespace dgwave::bernstein {

/// 2D leaves the last at zero.
using Exponents = Array<int, 4>;

/// Nodes are numbered in the lexicographic order of their exponents, so face 0 comes first.
constexpr int node_of(int dim, const Exponents& a) {
  int left = a[0] + a[1] + a[2] + a[3];
  int node = 0;
  for (int i = 0; i < dim; left -= a[i++])
    node += simplex_nodes(dim - i, left) - simplex_nodes(dim - i, left - a[i]);
  return node;
}

constexpr Exponents exponents_of(int dim, int order, int node) {
  Exponents a{};
  for (int i = 0; i < dim; ++i) {
    for (; node >= simplex_nodes(dim - i - 1, order); ++a[i]) node -= simplex_nodes(dim - i - 1, order--);
  }
  a[dim] = order;
  return a;
}

/// The node that is to `face` what node `slot` is to face 0. The other vertices keep their order.
constexpr int node_of_slot(int dim, int order, int face, int slot) {
  const Exponents a = exponents_of(dim, order, slot);
  Exponents moved = a;
  for (int i = 0; i < face; ++i) moved[i] = a[i + 1];
  moved[face] = a[0];
  return node_of(dim, moved);
}

/// That for every face, a byte each.
constexpr unsigned nodes_of_slot(int dim, int order, int slot) {
  static_assert(simplex_nodes(3, max_simplex_order) <= 256);
  unsigned nodes = 0;
  for (int face = 0; face <= dim; ++face)
    nodes |= static_cast<unsigned>(node_of_slot(dim, order, face, slot)) << 8 * face;
  return nodes;
}

constexpr double factorial(const Exponents& a) {
  double product = 1;
  for (int i = 0; i < 4; ++i) {
    for (int k = 2; k <= a[i]; ++k) product *= k;
  }
  return product;
}

/// One term of a sum. Where a term is missing, both are zero.
struct Term {
  int node;
  double weight;
};

/// Term j of the sum that raises a polynomial's order by one, to `order`: a_j c_(a - e_j).
constexpr Term raising(int dim, int order, int node, int j) {
  Exponents a = exponents_of(dim, order, node);
  if (a[j]-- == 0) return {};
  return {node_of(dim, a), a[j] + 1.0};
}

/// The node a + e_j of order + 1.
constexpr int above(int dim, int order, int node, int j) {
  Exponents a = exponents_of(dim, order, node);
  ++a[j];
  return node_of(dim, a);
}

/// Term j of the derivative.
constexpr Term derivative(int dim, int order, int slot, int j) {
  const Term term = raising(dim, order, slot, j);
  return term.weight == 0 ? term : Term{above(dim, order - 1, term.node, 0), term.weight};
}

/// Term j > 0 of y on the face.
constexpr Term face_term(int dim, int order, int b, int j) {
  const Term term = raising(dim, order + 1, b, j);
  return {term.node, term.weight * factorial(exponents_of(dim, order + 1, b))};
}

/// The y that gives a slot's lift, and its factor. That y is the sum of those `above` the slot, for j > 0.
constexpr Term lift(int dim, int order, int slot) {
  Exponents b = exponents_of(dim, order, slot);
  const double sign = b[0]++ % 2 == 0 ? 1 : -1;
  return {node_of(dim, b), sign / factorial(b)};
}

}  // namespace dgwave::bernstein
