// The monitors that a model asks for, and the spectra that they give.
#pragma once

#include <complex>

#include "solver/discretisation.hpp"

namespace dgwave {

/// Refuses surfaces and frequencies that cannot serve.
Monitors make_monitors(const Discretisation& d, std::vector<Warning>& warnings);

/// Appends the phases of a state at `time` that stands for `duration`.
void append_phases(const Discretisation& d, double time, double duration, std::vector<double>& table);

/// What the sums of a Transform mean at one frequency, after a run to `end`.
class Spectrum {
 public:
  using Complex = std::complex<double>;

  Spectrum(const Discretisation& d, double frequency, double end);

  /// From a sum to a field's spectrum over that of the first source's signal, in SI units.
  [[nodiscard]] Complex unit(int field) const;
  /// The same of the plane waves, by field.
  [[nodiscard]] std::array<Complex, 9> incident(const Point& point) const;
  /// The weight of the last state for all later steps, if the signal stays at its last value; else zero.
  [[nodiscard]] Complex remainder() const { return remainder_; }
  /// Whether the signal holds so little of this frequency that errors swamp it.
  [[nodiscard]] bool is_faint() const { return faint_; }

 private:
  const Discretisation& d_;
  double frequency_;
  Complex signal_ = 1, remainder_ = 0;
  std::vector<Complex> waves_;  // their signals' spectra, over the first source's
  bool faint_ = false;
};

/// Of a finished run whose spectra or far field cannot be trusted.
std::vector<Warning> advise_on_spectra(const Discretisation& d, double end,
                                       const std::vector<double>& energies);

}  // namespace dgwave
