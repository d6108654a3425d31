#pragma once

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

}  // namespace dgwave
