// What a run reads from its state at every step.
#pragma once

#include "solver/observe/grid.hpp"
#include "solver/observe/ground_map.hpp"
#include "solver/ports/scattering.hpp"
#include "solver/sources/sources.hpp"

namespace dgwave {

struct Observers {
  /// The receivers', then those that the ports' voltages and currents are sums of, then the witnesses.
  Probes probes;
  std::vector<std::vector<WaveTerm>> backgrounds;  // by receiver: what its probe lacks
  /// Pairs of a place among one step's samples, and the channel of a PortRecord that it adds to.
  std::vector<std::array<Index, 2>> port_terms;
  /// Probes throughout the mesh, which tell whether a sine has become steady.
  std::size_t first_witness = 0;
  GridPlaces grid;
  GroundMap ground;
  /// For SEG-Y headers: the height of the top over the first source. A survey finds each shot's as it writes.
  double top_over_source = 0;
};

Observers make_observers(const Space& space, const std::vector<PortMode>& ports, const Sources& sources);

/// Appends a row of a PortRecord, from one step's samples.
void append_port_values(const Observers& observers, const std::vector<PortMode>& ports,
                        const Sources& sources, const double* samples, double time,
                        std::vector<double>& values);

}  // namespace dgwave
