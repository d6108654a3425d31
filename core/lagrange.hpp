#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace dgwave {

/// Weights that evaluate at `x` the polynomial through values given at `nodes`.
inline std::vector<double> lagrange_weights(std::span<const double> nodes, double x) {
  std::vector<double> weights(nodes.size(), 1.0);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (std::size_t j = 0; j < nodes.size(); ++j) {
      if (j != i) weights[i] *= (x - nodes[j]) / (nodes[i] - nodes[j]);
    }
  }
  return weights;
}

/// Of the polynomial that is 1 at one of at most `Size` nodes and 0 at the others, lowest power first.
template <std::size_t Size>
std::array<double, Size> cardinal_coefficients(std::span<const double> nodes, std::size_t one_at) {
  std::array<double, Size> coefficients{1};
  for (std::size_t other = 0; other < nodes.size(); ++other) {
    if (other == one_at) continue;
    for (std::size_t power = Size; power-- > 0;) {
      const double shifted = power > 0 ? coefficients[power - 1] : 0;
      coefficients[power] = (shifted - nodes[other] * coefficients[power]) / (nodes[one_at] - nodes[other]);
    }
  }
  return coefficients;
}

}  // namespace dgwave
