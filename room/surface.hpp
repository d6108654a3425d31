// The ways to describe a locally reacting wall, and the rational reflection that stands for each in a run.
#pragma once

#include <variant>

#include "fitting/rational.hpp"
#include "room/absorption.hpp"

namespace dgwave::room {

/// Pa s/m by Hz, for fields that vary as exp(+i omega t).
using ImpedanceTable = std::map<double, Complex>;

/// A layer after Miki (1990), before a rigid wall.
struct Porous {
  double flow_resistivity, thickness, air_gap;

  bool operator==(const Porous&) const = default;
};

/// The first is a real impedance.
using Surface = std::variant<double, ImpedanceTable, Porous, Absorption>;

struct Fluid {
  double density, speed;
};

/// Frequencies in even steps, for the resonances of a thick layer, and in even ratios, for the low end.
std::vector<double> grid_to(double top);

/// What a surface should do to the sound in a fluid.
class Target {
 public:
  /// It refers to `surface`, which must outlive it.
  Target(const Surface& surface, Fluid fluid);

  /// Passive. A table is interpolated, and holds its first and last rows.
  [[nodiscard]] Complex reflection(double frequency) const;

  /// In rad/s, for sound up to `top` Hz. No pole is larger than `fastest`.
  [[nodiscard]] Rational fit(double top, double fastest) const;

  /// Where a fit up to `top` is judged: a table's own frequencies, or else a grid.
  [[nodiscard]] std::vector<double> known_frequencies(double top) const;

 private:
  [[nodiscard]] Complex model(double frequency) const;
  [[nodiscard]] double tolerance(double frequency) const;

  const Surface* surface_;
  Fluid fluid_;
  Resonators resonators_;  // for an Absorption
};

/// The admittance rho c / Z of a reflection coefficient, and the other way round.
inline Complex cayley(Complex value) { return (1.0 - value) / (1.0 + value); }

}  // namespace dgwave::room
