#include "solver/element/element_map.hpp"

namespace dgwave {

/// Each factor takes the slowest index, and makes its own the fastest.
void ElementMap::apply(const double* values, std::size_t stride, std::vector<double>& result) const {
  std::size_t count = 1;
  for (const Factor& factor : factors_) count *= factor.weights.size() / factor.outputs;
  std::vector<double> before;
  for (const Factor& factor : factors_) {
    const std::size_t outputs = factor.outputs, inputs = factor.weights.size() / outputs,
                      others = count / inputs;
    if (&factor != factors_.data()) {
      before.swap(result);
      values = before.data();
      stride = 1;
    }
    result.assign(count = others * outputs, 0);
    for (std::size_t input = 0; input < inputs; ++input) {
      const double* column = &factor.weights[input * outputs];
      for (std::size_t other = 0; other < others; ++other) {
        const double value = values[(input * others + other) * stride];
        double* sums = &result[other * outputs];
#pragma omp simd
        for (std::size_t output = 0; output < outputs; ++output) sums[output] += value * column[output];
      }
    }
  }
  if (picks_.empty()) return;
  before.swap(result);
  result.clear();
  for (const std::size_t pick : picks_) result.push_back(before[pick]);
}

}  // namespace dgwave
