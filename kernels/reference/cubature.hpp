#pragma once

#include <functional>
#include <span>

#include "kernels/problem/problem.hpp"

namespace dgwave {

/// One element's rates beyond those of the ordinary stage.
struct ElementRates {
  std::vector<double> fields, memory;
};

/// `state(element, value)` reads the fields; `memory` is the element's own.
ElementRates cubature_rates(const Problem& problem, const Block& block, std::size_t member,
                            const std::function<double(std::size_t, std::size_t)>& state,
                            std::span<const double> memory);

}  // namespace dgwave
