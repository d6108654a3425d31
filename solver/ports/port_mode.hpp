// Each port as the end of a line: its voltage and current are weighted sums of the fields on its surface. In
// acoustics they are a pressure and a volume velocity. A mesh in 2D stands for a slab of one metre.
#pragma once

#include "fitting/rational.hpp"
#include "solver/ports/section.hpp"

namespace dgwave {

/// A part of a port's voltage, and of the current that flows into the mesh.
struct PortTerm {
  /// By point: what the SI fields are multiplied by. They may be empty.
  std::vector<PointState> voltage{}, current{};
  std::array<double, 2> direct{};  // what a signal of one adds to the two
  /// Among the port's `frequencies`; none if the term has no part in the S-parameters.
  std::optional<std::size_t> sample{};
  /// If it is of the wave that meets the port's wall in this material, the wall's reflection R makes 1 + R
  /// times it a voltage, and 1 - R times it a current.
  Index material = no_index;
};

struct PortMode {
  std::vector<PortPoint> points;
  /// For the first of the points: the state beyond the face, for a signal of one. It sends in about a watt.
  std::vector<PointState> exteriors{};
  /// A mode whose shape changes with the frequency has terms at several, between which they are interpolated.
  std::vector<double> frequencies{};
  std::vector<PortTerm> terms{};                     // the first is the whole voltage and current, in time
  std::map<Index, fitting::Rational> reflections{};  // by material
  /// Of the frequency in Hz: voltage over current in the wave that enters, and force over flow in it.
  std::function<Complex(double)> impedance{}, wave_impedance{};
  double cutoff = 0;  // in Hz; where the media differ, only roughly
  bool is_inside = false;
};

PortMode lumped_port(const Space& space, const Port& port);
PortMode wave_port(const Space& space, const Port& port, const Interval& band,
                   std::vector<Warning>& warnings);

/// Refuses ports that cannot serve in this band.
std::vector<PortMode> port_modes(const Space& space, const Interval& band, std::vector<Warning>& warnings);

/// Of the cell behind a port's face, as the flux there takes it.
double impedance_at_port(const Space& space, Index face);

}  // namespace dgwave
