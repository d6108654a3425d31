// The monitors that a model asks for, and the spectra that they give.
#pragma once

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

/// What the sums of a Transform mean at one frequency, as plain values.
struct SpectrumTerms {
  double frequency;
  std::vector<StackWaves> backgrounds;
  std::vector<Complex> waves{};  // their signals' spectra, over the first source's
  ComplexState units{};
  Complex remainder = 0;

  [[nodiscard]] ComplexState incident(std::size_t layer, const Point& point) const;
};

/// The same for a simulation, after a run to `end`.
class Spectrum {
 public:
  Spectrum(const Space& space, const Sources& sources, const Schedule& schedule, double frequency,
           double end);

  /// From a sum to a field's spectrum over that of the first source's signal, in SI units.
  [[nodiscard]] Complex unit(int field) const { return terms_.units[field]; }
  /// The same of the plane waves' background, at a point of a cell.
  [[nodiscard]] ComplexState incident(std::size_t cell, const Point& point) const;
  /// That signal's.
  [[nodiscard]] Complex signal() const { return signal_; }
  /// The weight of the last state for all later steps, if the signal stays at its last value; else zero.
  [[nodiscard]] Complex remainder() const { return terms_.remainder; }
  /// Whether the signal holds so little of this frequency that errors swamp it.
  [[nodiscard]] bool is_faint() const { return faint_; }
  [[nodiscard]] const SpectrumTerms& terms() const { return terms_; }

 private:
  void find_signals(const Space& space, const Schedule& schedule, double end);

  const Sources& sources_;
  SpectrumTerms terms_;
  Complex signal_ = 1;
  bool faint_ = false;
};

/// Those of some cells, at each of the frequencies. After a step in the signal the fields stay as they end,
/// and that is part of their transform.
ElementVectors download_sums(const Space& space, Backend& backend, ArrayId array, int state,
                             const std::vector<Index>& cells, const std::vector<SpectrumTerms>& frequencies);

/// Of a finished run whose spectra or far field cannot be trusted.
std::vector<Warning> advise_on_spectra(const Space& space, const Sources& sources, const Schedule& schedule,
                                       double end, const std::vector<double>& energies);

}  // namespace dgwave
