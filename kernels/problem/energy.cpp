#include "kernels/problem/energy.hpp"

#include "kernels/hex/elements.hpp"
#include "kernels/physics/equations.hpp"

namespace dgwave {
namespace {

template <class Physics, class Real>
Array<double, Physics::fields> node_state(const Real* values, int node, std::size_t stride) {
  Array<double, Physics::fields> q{};
  for (int field = 0; field < Physics::fields; ++field)
    q[field] = values[(node * Physics::fields + field) * stride];
  return q;
}

template <class Physics, class Real>
double energy_for(const Problem& problem, std::size_t element, const Real* values, std::size_t stride) {
  using State = Array<double, Physics::fields>;
  const Operator& op = problem.op;
  const ElementType& type = problem.type_of(element);
  const int nodes = type.shape.nodes;
  const auto material = own_material<Physics>(problem, element);
  double energy = 0;
  if (type.shape.is_hex()) {
    for (int i = 0; i < nodes; ++i) {
      const State q = node_state<Physics>(values, i, stride);
      energy += type.matrices.node_weights[i] * material.inner(q, q) / 2;
    }
    return energy * op.measures[element];
  }
  Array<State, simplex_nodes(Physics::dim, max_simplex_order)> q;
  for (int i = 0; i < nodes; ++i) q[i] = node_state<Physics>(values, i, stride);
  // Several rows at once, since each sum waits for its last term. The root's lower triangle is zero.
  constexpr int together = Physics::fields > 4 ? 2 : 4;
  for (int first = 0; first < nodes; first += together) {
    Array<const double*, together> rows;
    for (int k = 0; k < together; ++k)
      rows[k] = &type.matrices.mass_root[std::size_t{1} * std::min(first + k, nodes - 1) * nodes];
    Array<State, together> modes{};
    for (int j = first; j < nodes; ++j) {
#pragma GCC unroll 4
      for (int k = 0; k < together; ++k) modes[k] = modes[k] + rows[k][j] * q[j];
    }
    for (int k = 0; k < together && first + k < nodes; ++k) energy += material.inner(modes[k], modes[k]) / 2;
  }
  return energy * op.measures[element];
}

}  // namespace

template <class Real>
double element_energy(const Problem& problem, std::size_t element, const Real* values, std::size_t stride) {
  return with_physics(problem.shape().equation, problem.shape().dim, [&]<class Physics>(Physics) {
    return energy_for<Physics>(problem, element, values, stride);
  });
}

std::vector<double> mass_of(const ElementType& type) {
  if (type.shape.is_hex()) return type.matrices.node_weights;
  const std::size_t nodes = type.shape.nodes;
  const std::vector<double>& root = type.matrices.mass_root;
  std::vector<double> mass(nodes * nodes);
  for (std::size_t k = 0; k < nodes; ++k) {
    for (std::size_t i = k; i < nodes; ++i) {
      for (std::size_t j = k; j < nodes; ++j)
        mass[i * nodes + j] += root[k * nodes + i] * root[k * nodes + j];
    }
  }
  return mass;
}

double element_power(const Problem& problem, std::size_t element, const std::vector<double>& mass,
                     const std::vector<double>& q, const std::vector<double>& rate) {
  return with_physics(problem.shape().equation, problem.shape().dim, [&]<class Physics>(Physics) {
    using State = Array<double, Physics::fields>;
    const Operator& op = problem.op;
    const std::size_t nodes = problem.type_of(element).shape.nodes;
    const auto material = own_material<Physics>(problem, element);
    double power = 0;
    for (std::size_t i = 0; i < nodes; ++i) {
      const bool diagonal = mass.size() == nodes;
      State moment = diagonal ? mass[i] * table_row<State>(q, i) : State{};
      for (std::size_t j = 0; j < nodes && !diagonal; ++j)
        moment = moment + mass[i * nodes + j] * table_row<State>(q, j);
      power += material.inner(moment, table_row<State>(rate, i));
    }
    return power * op.measures[element];
  });
}

template <class Real>
double energy_beyond_own(const Problem& problem, const Block& block, std::size_t member, const Real* values,
                         std::size_t stride) {
  const Shape& shape = problem.shape();
  const ElementLayout at = problem.layout_of(block);
  const double* materials = &block.data[member * at.data + at.materials];
  const std::size_t points = problem.type().cubature.weights.size();
  const double* basis = problem.type().cubature.values.data();
  return with_physics(shape.equation, shape.dim, [&]<class Physics>(Physics) {
    double energy = 0;
    for (std::size_t point = 0; point < points; ++point) {
      Array<double, Physics::fields> q{};
      for (int node = 0; node < shape.nodes; ++node, ++basis) {
        for (int i = 0; i < Physics::fields; ++i)
          q[i] += *basis * values[(node * Physics::fields + i) * stride];
      }
      const MaterialRow<Physics> material{materials + point, shape.anisotropic, static_cast<long>(points)};
      energy += material.inner(q, q) / 2;
    }
    return energy;
  });
}

template <class Real>
double hex_energy(const Problem& problem, const Block& block, std::size_t member, const Real* values) {
  const Shape& shape = problem.shape();
  const ElementMatrices& matrices = problem.type().matrices;
  const HexLayout at = hex_layout(shape, block.hex);
  const std::size_t element = block.elements[member];
  const double *data = &block.data[member * at.data], measure = problem.op.measures[element];
  return with_physics(shape.equation, shape.dim, [&]<class Physics>(Physics) {
    double energy = 0;
    for (int node = 0; node < shape.nodes && measure > 0; ++node) {
      const auto q = node_state<Physics>(values, node, 1);
      energy += matrices.node_weights[node] *
                volume_at(block.hex, at, data, measure, node, hex_place<Physics::dim>(matrices, node)) *
                hex_material<Physics>(problem, element, block.hex, data, node).inner(q, q) / 2;
    }
    return energy;
  });
}

template double hex_energy(const Problem&, const Block&, std::size_t, const float*);
template double hex_energy(const Problem&, const Block&, std::size_t, const double*);
template double element_energy(const Problem&, std::size_t, const float*, std::size_t);
template double energy_beyond_own(const Problem&, const Block&, std::size_t, const float*, std::size_t);
template double element_energy(const Problem&, std::size_t, const double*, std::size_t);
template double energy_beyond_own(const Problem&, const Block&, std::size_t, const double*, std::size_t);

}  // namespace dgwave
