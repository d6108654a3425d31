// The times of a run's steps.
#pragma once

#include <cmath>
#include <cstddef>

#include "solver/time/runge_kutta.hpp"

namespace dgwave {

/// Equal steps that end exactly at the model's end. They start at step 0, unless a resumed run was given
/// another end or step.
/// They may start before t = 0, and then one of them ends there.
struct Schedule {
  static constexpr double max_steps = 1e10;

  std::size_t steps = 0;
  double end = 0;
  double stable_step = 0;  // the largest known to be stable
  std::size_t first_step = 0;
  double start = 0;
  double step_before = 0;       // the one that ended at `start`, if any
  bool may_be_accurate = true;  // false for a run that began with a dgwave that had one polynomial
  bool has_hexahedra = false;

  [[nodiscard]] double step() const { return (end - start) / static_cast<double>(steps - first_step); }
  [[nodiscard]] double time(std::size_t number) const {
    if (start < 0 && number == zero_step()) return 0;
    return number == steps ? end : start + static_cast<double>(number - first_step) * step();
  }
  /// The one at t = 0, if the steps from `first_step` on pass it; else 0.
  [[nodiscard]] std::size_t zero_step() const {
    return start < 0 ? static_cast<std::size_t>(std::llround(position(0))) : 0;
  }
  /// The inverse of `time`.
  [[nodiscard]] double position(double at) const {
    return static_cast<double>(first_step) + (at - start) / step();
  }
  /// What a sample from `first_step` on gains in an integral over time, beside the step that ends at it.
  [[nodiscard]] double weight_for_change(std::size_t number) const;
  [[nodiscard]] Polynomial polynomial() const {
    if (has_hexahedra) return Polynomial::hex;
    return may_be_accurate && step() <= RungeKutta::accurate_share * stable_step * (1 + 1e-9)
               ? Polynomial::accurate
               : Polynomial::longest;
  }
  [[nodiscard]] bool risks_instability() const { return step() > stable_step * (1 + 1e-9); }
};

/// How many of the times 0, interval, 2 interval ... fall within a run, the end included but for rounding.
inline double output_count(double end, double interval) {
  return std::floor(end / interval * (1 + 1e-12)) + 1;
}

}  // namespace dgwave
