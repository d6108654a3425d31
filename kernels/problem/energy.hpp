// The energy of one element on the host: measure x q . (Q M) q / 2.
#pragma once

#include "kernels/problem/problem.hpp"

namespace dgwave {

/// `values` are [node][field], `stride` apart.
template <class Real>
double element_energy(const Problem& problem, std::size_t element, const Real* values, std::size_t stride);

/// What a graded or curved element's energy has beyond that, in a subproblem.
template <class Real>
double energy_beyond_own(const Problem& problem, const Block& block, std::size_t member, const Real* values,
                         std::size_t stride);

/// All of a hexahedron's, in a subproblem.
template <class Real>
double hex_energy(const Problem& problem, const Block& block, std::size_t member, const Real* values);

/// M, as [node][node], for unit measure. Of a hexahedron, its diagonal.
std::vector<double> mass_of(const ElementType& type);

/// How fast an element's energy changes if its values `q` do so at `rate`. Both are [node][field].
double element_power(const Problem& problem, std::size_t element, const std::vector<double>& mass,
                     const std::vector<double>& q, const std::vector<double>& rate);

}  // namespace dgwave
