// Time stepping. For q_t = L q a Runge-Kutta step is a polynomial in z = dt L. The two here have degree 12
// and order 4; docs/method.md has the spectra that their other coefficients were fitted to.
//
// Each is applied as six factors 1 + b z + c z^2, each in two stages: u = q + (c / b) z q, then q += b z u.
// That takes two state arrays and 2.5 passes over memory a stage, where Horner's form takes three of each.
//
// A signal is replaced within a step by its quartic through five Gauss points, and carried as one more state
// whose operator is d/dt, which keeps the order. Where its derivative is wanted the points are Lobatto's, so
// that the steps add up to exactly the signal's change.
#pragma once

#include <array>
#include <complex>

#include "kernels/problem/backend.hpp"

namespace dgwave {

/// The second's stable region is `RungeKutta::accurate_share` times as large. Each at its limit, it has a
/// tenth of the error.
enum class Polynomial { longest, accurate };

inline const char* name_of(Polynomial polynomial) {
  return polynomial == Polynomial::longest ? "longest" : "accurate";
}

class RungeKutta {
 public:
  static constexpr int stages = 12;
  static constexpr int samples = 5;

  /// Steps, times the bound of spectral_bound.hpp: one that is stable on every mesh tried, and the longest
  /// that is stable for real eigenvalues. Both are for Polynomial::longest.
  static constexpr double safe_radius = 13.2, real_radius = 16.5;
  static constexpr double accurate_share = 0.85;

  /// With `rate` the stages take the derivative of a signal, per step, in place of the signal.
  explicit RungeKutta(Polynomial polynomial, bool rate = false);

  /// What a step multiplies a mode by, for z = dt x its eigenvalue.
  [[nodiscard]] std::complex<double> amplification(std::complex<double> z) const;

  /// Where a signal is sampled, as parts of a step.
  [[nodiscard]] const std::array<double, samples>& sample_times() const { return sample_times_; }

  /// What each stage takes for a signal with these samples.
  [[nodiscard]] std::array<double, stages> stage_values(const std::array<double, samples>& sampled) const;

  /// Queues a step of `dt` from state `from` to state `to`, which may be the same. `work` is a third state.
  /// The stages read consecutive rows of the signal table.
  void step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row) const;
  [[nodiscard]] std::array<Stage, stages> stages_of(int from, int to, int work, double dt,
                                                    std::size_t first_row, int level) const;

  /// The sum of the stages' inputs and the result, with these weights, is what `part` of the step would give.
  [[nodiscard]] std::array<double, stages + 1> shorter_step(double part) const;

 private:
  struct Factor {
    double b, c;
  };
  using Factors = std::array<Factor, stages / 2>;
  static Factors factors_of(Polynomial polynomial);

  Factors factors_;
  std::array<double, samples> sample_times_{};
  std::array<std::array<double, samples>, stages> weights_{};
};

}  // namespace dgwave
