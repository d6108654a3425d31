// Time stepping. For q_t = L q a Runge-Kutta step is a polynomial in z = dt L. Those here have order 4, and
// degree 12 or 16; docs/method.md has the spectra that their other coefficients were fitted to.
//
// Each is applied as factors 1 + b z + c z^2, each in two stages: u = q + (c / b) z q, then q += b z u.
// That takes two state arrays and 2.5 passes over memory a stage, where Horner's form takes three of each.
//
// A signal is replaced within a step by its quartic through five Gauss points, and carried as one more state
// whose operator is d/dt, which keeps the order. Where its derivative is wanted the points are Lobatto's, so
// that the steps add up to exactly the signal's change.
#pragma once

#include <array>
#include <complex>

#include "kernels/problem/backend.hpp"
#include "kernels/problem/problem.hpp"

namespace dgwave {

/// The second's stable region is `RungeKutta::accurate_share` times as large. Each at its limit, it has a
/// tenth of the error. The third, of degree 16, is for meshes with hexahedra. It is as accurate as the
/// second, and its region holds the first's.
enum class Polynomial { longest, accurate, hex };

inline const char* name_of(Polynomial polynomial) {
  return polynomial == Polynomial::longest    ? "longest"
         : polynomial == Polynomial::accurate ? "accurate"
                                              : "hex";
}

constexpr int stage_count(Polynomial polynomial) { return polynomial == Polynomial::hex ? 16 : 12; }

/// The one whose stable step is measured.
inline Polynomial widest_polynomial(const Problem& problem) {
  return problem.has_hexahedra() ? Polynomial::hex : Polynomial::longest;
}

class RungeKutta {
 public:
  static constexpr int samples = 5;

  /// Steps, times the bound of spectral_bound.hpp: one that is stable on every mesh tried, and the longest
  /// that is stable for real eigenvalues. Both are for Polynomial::longest.
  static constexpr double safe_radius = 13.2, real_radius = 16.5;
  static constexpr double accurate_share = 0.85;

  /// With `rate` the stages take the derivative of a signal, per step, in place of the signal.
  explicit RungeKutta(Polynomial polynomial, bool rate = false);

  [[nodiscard]] int stages() const { return 2 * static_cast<int>(factors_.size()); }

  /// What a step multiplies a mode by, for z = dt x its eigenvalue.
  [[nodiscard]] std::complex<double> amplification(std::complex<double> z) const;

  /// Where a signal is sampled, as parts of a step.
  [[nodiscard]] const std::array<double, samples>& sample_times() const { return sample_times_; }

  /// What each stage takes for a signal with these samples.
  [[nodiscard]] std::vector<double> stage_values(const std::array<double, samples>& sampled) const;

  /// Queues a step of `dt` from state `from` to state `to`, which may be the same. `work` is a third state.
  /// The stages read consecutive rows of the signal table.
  void step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row) const;
  [[nodiscard]] std::vector<Stage> stages_of(int from, int to, int work, double dt, std::size_t first_row,
                                             int level) const;

  /// The sum of the stages' inputs and the result, with these weights, is what `part` of the step would give.
  [[nodiscard]] std::vector<double> shorter_step(double part) const;

 private:
  struct Factor {
    double b, c;
  };
  using Factors = std::vector<Factor>;
  static Factors factors_of(Polynomial polynomial);

  Factors factors_;
  std::array<double, samples> sample_times_{};
  std::vector<std::array<double, samples>> weights_;  // [stage]
};

}  // namespace dgwave
