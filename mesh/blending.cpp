#include "mesh/blending.hpp"

#include <bit>
#include <cmath>

namespace dgwave {

unsigned support_of(const CellPoint& place) {
  unsigned support = 0;
  for (int i = 0; i < 4; ++i) support |= place[i] > 1e-9 ? 1U << i : 0;
  return support;
}

std::vector<std::vector<double>> blending_functions(const std::vector<CellPoint>& places, int order) {
  const int nodes = static_cast<int>(places.size());
  std::vector<std::vector<double>> functions(nodes, std::vector<double>(nodes, 1));
  for (int node = 0; node < nodes; ++node) {
    const CellPoint own = places[node];
    const int first = std::countr_zero(support_of(own));
    for (int at = 0; at < nodes; ++at) {
      const CellPoint place = places[at];
      for (int i = 0; i < 4; ++i) {
        const double power = std::round(order * own[i]) - 1;
        if (power >= 0)
          functions[node][at] *= place[i] * (i == first ? 1 : std::pow(place[i] - place[first], power));
      }
    }
  }
  for (int node = 0; node < nodes; ++node) {
    const auto alike = [&](int other) { return support_of(places[other]) == support_of(places[node]); };
    for (int other = node + 1; other < nodes; ++other) {
      if (alike(other) && std::abs(functions[other][node]) > std::abs(functions[node][node]))
        functions[node].swap(functions[other]);
    }
    const double pivot = functions[node][node];
    for (double& value : functions[node]) value /= pivot;
    for (int other = 0; other < nodes; ++other) {
      const double factor = other != node && alike(other) ? functions[other][node] : 0;
      for (int at = 0; at < nodes; ++at) functions[other][at] -= factor * functions[node][at];
    }
  }
  return functions;
}

}  // namespace dgwave
