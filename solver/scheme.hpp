// Time stepping. For q_t = L q a Runge-Kutta step is a polynomial in z = dt L. This one has degree 8 and
// order 4:
//
//     1 + z + z^2/2 + z^3/6 + z^4/24 + 7.598e-3 z^5 + 9.370e-4 z^6 + 6.921e-5 z^7 + 2.311e-6 z^8.
//
// It is applied as four factors 1 + b z + c z^2, each in two stages: u = q + (c / b) z q, then q += b z u.
// That takes two state arrays and 2.5 passes over memory a stage, where Horner's form takes three of each.
//
// A signal is replaced within a step by its quartic through five Gauss points, and carried as one more state
// whose operator is d/dt, which keeps the order. Where its derivative is wanted the points are Lobatto's, so
// that the steps add up to exactly the signal's change.
#pragma once

#include <array>
#include <complex>

#include "kernels/backend.hpp"

namespace dgwave {

class Scheme {
 public:
  static constexpr int stages = 8;
  static constexpr int samples = 5;

  /// The stable step times the bound of step_limit.hpp. docs/method.md has the region it was fitted to.
  static constexpr double stability_radius = 8;

  /// With `rate` the stages take the derivative of a signal, per step, in place of the signal.
  explicit Scheme(bool rate);

  /// What a step multiplies a mode by, for z = dt x its eigenvalue.
  static std::complex<double> amplification(std::complex<double> z);

  /// Where a signal is sampled, as parts of a step.
  [[nodiscard]] const std::array<double, samples>& sample_times() const { return sample_times_; }

  /// What each stage takes for a signal with these samples.
  [[nodiscard]] std::array<double, stages> stage_values(const std::array<double, samples>& sampled) const;

  /// Queues a step of `dt` from state `from` to state `to`, which may be the same. `work` is a third state.
  /// The stages read consecutive rows of the signal table.
  static void step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row);

 private:
  std::array<double, samples> sample_times_{};
  std::array<std::array<double, samples>, stages> weights_{};
};

}  // namespace dgwave
