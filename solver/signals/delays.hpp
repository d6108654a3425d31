// Many points with delays of their own, at the cost of few. Within the band that matters s(t - delay) is
// smooth in the delay, so it is interpolated between a few delayed signals, and an element's points merge
// into one load for each of those.
#pragma once

#include <utility>

#include "mesh/mesh.hpp"

namespace dgwave {

class DelayBasis {
 public:
  /// Up to `frequency` the interpolation errs by less than 1e-3, and far less below it. Few distinct delays
  /// are kept as they are. `key` is cited if they span too long.
  DelayBasis(std::vector<double> delays, double frequency, const std::string& key);

  [[nodiscard]] const std::vector<double>& delays() const { return delays_; }

  /// The first of the delays that make up `delay`, and their weights.
  [[nodiscard]] std::pair<Index, std::vector<double>> weights_for(double delay) const;

 private:
  std::vector<double> delays_;
};

}  // namespace dgwave
