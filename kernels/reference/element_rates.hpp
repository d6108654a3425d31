// The rates of one cubature element, quadrilateral or hexahedron, in double.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/problem.hpp"

namespace dgwave {

/// One element's rates beyond those of the ordinary stage.
struct ElementRates {
  std::vector<double> fields, memory;
};

/// Of the fields, by element and value.
using StateReader = std::function<double(std::size_t, std::size_t)>;

/// `memory` is the element's own.
ElementRates cubature_rates(const Problem& problem, const Block& block, std::size_t member,
                            const StateReader& state, std::span<const double> memory);
ElementRates hex_rates(const Problem& problem, const Block& block, std::size_t member,
                       const StateReader& state, std::span<const double> memory);

}  // namespace dgwave
