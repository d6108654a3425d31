// A compliance or permittivity as a rational function of s = i omega. Times s, each of its terms is the
// admittance of a circuit of resistors, coils and capacitors. So with no strength below zero, the sum cannot
// give energy.
#pragma once

#include <array>

#include "fitting/algebra.hpp"

namespace dgwave::fitting {

/// m_t = drive q - decay m + coupling m', with m' the other of a pair. It adds on_rate m_t + extra m to s
/// times the sum times q.
struct MemoryVariable {
  double drive, decay, coupling, on_rate, extra;
  double at_rest;  // m / q
};

/// A real pole at -decay, or the pair of D = s^2 + decay s + turn^2. Its three terms are
///
///     decay / (s + decay),   nothing,                   1 / (s (s + decay))      for a real pole,
///     turn^2 / D,            (decay s + turn^2) / D,    (s + decay) / (s D)      for a pair.
///
/// The first are Debye's and Lorentz's, and the last of a real pole is Drude's.
struct Section {
  double decay, turn = 0;
  std::array<double, 3> strengths{};

  auto operator<=>(const Section&) const = default;  // NOLINT(modernize-use-nullptr)
  [[nodiscard]] int poles() const { return turn > 0 ? 2 : 1; }
  [[nodiscard]] std::array<Complex, 3> terms(Complex s) const;
  [[nodiscard]] std::vector<MemoryVariable> variables() const;
  /// The real pole that limits a time step as much as these do.
  [[nodiscard]] double reach() const;
  /// Its own angular frequency, or that of a plasma with few collisions. Zero if it only relaxes.
  [[nodiscard]] double resonance() const;
};

/// What a medium's memory asks of a time step.
struct Rates {
  double damping = 0;  // at which a sudden force starts to decay
  double turning = 0;  // and to oscillate
  double reach = 0;    // of its fastest section

  bool operator==(const Rates&) const = default;
};

struct PassiveSum {
  double constant = 1, conduction = 0;  // the latter is over s
  std::vector<Section> sections{};

  [[nodiscard]] Complex at(Complex s) const;
  [[nodiscard]] int poles() const;
  /// What happened at a frequency now happens at `factor` times it.
  [[nodiscard]] PassiveSum quickened(double factor) const;
  [[nodiscard]] PassiveSum scaled(double factor) const;
  [[nodiscard]] Rates rates() const;
};

}  // namespace dgwave::fitting
