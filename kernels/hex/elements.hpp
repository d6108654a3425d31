// A subproblem's hexahedra one by one, as the fast stages read them.
#pragma once

#include <functional>

#include "kernels/problem/problem.hpp"

namespace dgwave {

struct HexElement {
  HexClass of;
  const double* values;      // its data, in its block
  std::size_t data, memory;  // where those start among all elements'
};

/// [element]; empty for a subproblem of simplices. They refer to `problem`.
std::vector<HexElement> hex_elements(const Problem& problem);

HexUse hex_use(const Problem& problem);

/// How many values the data of all have.
std::size_t hex_data_values(const Problem& problem);

template <int Dim>
Array<double, Dim> hex_place(const ElementMatrices& matrices, int node) {
  const auto count = static_cast<int>(matrices.line_points.size());
  Array<double, Dim> place{};
  for (int axis = Dim; axis-- > 0; node /= count) place[axis] = matrices.line_points[node % count];
  return place;
}

template <class Physics>
Array<double, Physics::coefficients> hex_material(const Operator& op, std::size_t element, const HexClass& of,
                                                  const HexLayout& at, const double* data, int node,
                                                  int nodes) {
  auto material = table_row<Array<double, Physics::coefficients>>(op.material_table, op.materials[element]);
  for (int i = 0; i < Physics::coefficients && of.graded; ++i)
    material[i] = data[at.materials + i * nodes + node];
  return material;
}

}  // namespace dgwave
