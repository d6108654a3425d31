// The monitors that a model asks for, and the spectra that they give.
#pragma once

#include <complex>

#include "kernels/problem/backend.hpp"
#include "solver/sources/sources.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// What reads the receivers.
struct Observers {
  Probes probes;
  std::vector<double> unlit_shares;  // by receiver: how much of the plane waves its probe lacks
};
Observers make_observers(const Space& space, const Incidence& incidence);

/// Refuses surfaces and frequencies that cannot serve.
Monitors make_monitors(const Space& space, const Sources& sources, const Schedule& schedule,
                       std::vector<Warning>& warnings);

/// Appends the phases of a state at `time` that stands for `duration`.
void append_phases(const Space& space, const Sources& sources, double time, double duration,
                   std::vector<double>& table);

/// What the sums of a Transform mean at one frequency, after a run to `end`.
class Spectrum {
 public:
  using Complex = std::complex<double>;

  Spectrum(const Space& space, const Sources& sources, const Schedule& schedule, double frequency,
           double end);

  /// From a sum to a field's spectrum over that of the first source's signal, in SI units.
  [[nodiscard]] Complex unit(int field) const;
  /// The same of the plane waves, by field.
  [[nodiscard]] std::array<Complex, 9> incident(const Point& point) const;
  /// The weight of the last state for all later steps, if the signal stays at its last value; else zero.
  [[nodiscard]] Complex remainder() const { return remainder_; }
  /// Whether the signal holds so little of this frequency that errors swamp it.
  [[nodiscard]] bool is_faint() const { return faint_; }

 private:
  const Space& space_;
  const Sources& sources_;
  double frequency_;
  Complex signal_ = 1, remainder_ = 0;
  std::vector<Complex> waves_;  // their signals' spectra, over the first source's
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
