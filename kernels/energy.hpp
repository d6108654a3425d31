// The energy of one element on the host: measure x q . (Q M) q / 2.
#pragma once

#include "kernels/problem.hpp"

namespace dgwave {

template <class Physics, class Real>
double energy_for(const Operator& op, std::size_t element, const Real* values, std::size_t stride) {
  using State = Array<double, Physics::fields>;
  const int nodes = op.shape.nodes;
  const auto material =
      table_row<Array<double, Physics::coefficients>>(op.material_table, op.materials[element]);
  Array<State, simplex_nodes(Physics::dim, max_order)> q;
  for (int i = 0; i < nodes; ++i) {
    for (int field = 0; field < Physics::fields; ++field)
      q[i][field] = values[(i * Physics::fields + field) * stride];
  }
  double energy = 0;
  for (int i = 0; i < nodes; ++i) {
    const double* row = op.matrices.mass_root.data() + std::ptrdiff_t{i} * nodes;
    State mode = row[i] * q[i];
    for (int j = i + 1; j < nodes; ++j) mode = mode + row[j] * q[j];
    energy += Physics::inner(material, mode, mode) / 2;
  }
  return energy * op.measures[element];
}

/// `values` are [node][field], `stride` apart.
template <class Real>
double element_energy(const Operator& op, std::size_t element, const Real* values, std::size_t stride) {
  return with_physics(op.shape.equation, op.shape.dim, [&]<class Physics>(Physics) {
    return energy_for<Physics>(op, element, values, stride);
  });
}

}  // namespace dgwave
