// A linear map between one field's coefficients in an element and its values at points there.
#pragma once

#include <cstddef>
#include <vector>

namespace dgwave {

class ElementMap {
 public:
  struct Factor {
    std::size_t outputs;
    std::vector<double> weights;  // [input][output]
  };

  /// The Kronecker product of the factors, the first slowest. With `picks`, just those outputs in that order.
  explicit ElementMap(std::vector<Factor> factors = {}, std::vector<std::size_t> picks = {})
      : factors_(std::move(factors)), picks_(std::move(picks)) {}

  /// The inputs lie `stride` apart.
  void apply(const double* values, std::size_t stride, std::vector<double>& result) const;

 private:
  std::vector<Factor> factors_;
  std::vector<std::size_t> picks_;
};

}  // namespace dgwave
