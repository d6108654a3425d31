// A subproblem's hexahedra one by one, as the fast stages read them.
#pragma once

#include "kernels/physics/anisotropy.hpp"
#include "kernels/problem/problem.hpp"

namespace dgwave {

struct HexElement {
  HexClass of;
  const double* values;      // its data, in its block
  std::size_t data, memory;  // where those start among all elements'
};

/// [element]; empty for a subproblem of simplices. They refer to `problem`.
std::vector<HexElement> hex_elements(const Problem& problem);

StageUse stage_use(const Problem& problem);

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
MaterialRow<Physics> own_material(const Problem& problem, std::size_t element) {
  const Shape& shape = problem.shape();
  return {&problem.op.material_table[std::size_t{problem.op.materials[element]} * shape.coefficients],
          shape.anisotropic};
}

/// `data` is the element's.
template <class Physics>
MaterialRow<Physics> hex_material(const Problem& problem, std::size_t element, const HexClass& of,
                                  const double* data, int node) {
  const Shape& shape = problem.shape();
  if (!of.graded) return own_material<Physics>(problem, element);
  return {data + hex_layout(shape, of).materials + node, shape.anisotropic, shape.nodes};
}

}  // namespace dgwave
