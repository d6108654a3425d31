// The rates of one quadrilateral or hexahedron, in double.
#pragma once

#include "kernels/reference/cubature.hpp"

namespace dgwave {

/// As cubature_rates.
ElementRates hex_rates(const Problem& problem, const Block& block, std::size_t member,
                       const std::function<double(std::size_t, std::size_t)>& state,
                       std::span<const double> memory);

}  // namespace dgwave
