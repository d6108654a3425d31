// The monitors that a model asks for, and the spectra that they give.
#pragma once

#include <complex>

#include "kernels/problem/backend.hpp"
#include "solver/observe/observers.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// Refuses surfaces and frequencies that cannot serve.
Monitors make_monitors(const Space& space, const Sources& sources, const Schedule& schedule,
                       const Observers& observers, std::vector<Warning>& warnings);

/// Appends the phases of a state at `time`. `weight` gives its factor in the sum for a frequency.
void append_phases(const Space& space, const Sources& sources, double time, double step,
                   const std::function<Complex(double)>& weight, std::vector<double>& table);

/// What the sums of a Transform mean at one frequency, after a run to `end`.
class Spectrum {
 public:
  Spectrum(const Space& space, const Sources& sources, const Schedule& schedule, double frequency,
           double end);

  /// From a sum to a field's spectrum over that of the first source's signal, in SI units.
  [[nodiscard]] Complex unit(int field) const;
  /// The same of the plane waves' background, at a point of a cell.
  [[nodiscard]] ComplexState incident(std::size_t cell, const Point& point) const;
  /// That signal's.
  [[nodiscard]] Complex signal() const { return signal_; }
  /// The weight of the last state for all later steps, if the signal stays at its last value; else zero.
  [[nodiscard]] Complex remainder() const { return remainder_; }
  /// Whether the signal holds so little of this frequency that errors swamp it.
  [[nodiscard]] bool is_faint() const { return faint_; }

 private:
  const Space& space_;
  const Sources& sources_;
  Complex signal_ = 1, remainder_ = 0;
  std::vector<Complex> waves_;  // their signals' spectra, over the first source's
  std::vector<StackWaves> backgrounds_;
  bool faint_ = false;
};

/// Those of the spectra or the far field in a back end whose `state` has reached `end`. After a step in the
/// signal the fields stay as they end, and that is part of their transform.
ElementVectors download_sums(const Space& space, const Sources& sources, const Schedule& schedule,
                             const Problem& problem, Backend& backend, ArrayId array, int state, double end);

/// Of a finished run whose spectra or far field cannot be trusted.
std::vector<Warning> advise_on_spectra(const Space& space, const Sources& sources, const Schedule& schedule,
                                       double end, const std::vector<double>& energies);

}  // namespace dgwave
