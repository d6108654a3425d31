// The times of a run's steps.
#pragma once

#include <cmath>
#include <cstddef>

#include "solver/scheme.hpp"

namespace dgwave {

/// Equal steps that end exactly at the model's end. They start at step 0, unless a resumed run was given
/// another end or step.
struct Schedule {
  static constexpr double max_steps = 1e10;

  std::size_t steps = 0;
  double end = 0;
  double automatic_step = 0;  // the largest known to be stable
  std::size_t first_step = 0;
  double start = 0;
  double accurate_step = 0;  // the largest for Polynomial::accurate

  [[nodiscard]] double step() const { return (end - start) / static_cast<double>(steps - first_step); }
  [[nodiscard]] double time(std::size_t number) const {
    return number == steps ? end : start + static_cast<double>(number - first_step) * step();
  }
  /// The inverse of `time`.
  [[nodiscard]] double position(double at) const {
    return static_cast<double>(first_step) + (at - start) / step();
  }
  [[nodiscard]] Polynomial polynomial() const {
    return step() > accurate_step * (1 + 1e-9) ? Polynomial::longest : Polynomial::accurate;
  }
  [[nodiscard]] bool risks_instability() const { return step() > automatic_step * (1 + 1e-9); }
};

/// How many of the times 0, interval, 2 interval ... fall within a run, the end included but for rounding.
inline double output_count(double end, double interval) {
  return std::floor(end / interval * (1 + 1e-12)) + 1;
}

}  // namespace dgwave
