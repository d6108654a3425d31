// How ports absorb. On the boundary a port is an impedance wall whose impedance is that of its own wave.
// Inside the mesh a lumped port is a resistive sheet, and a wave port lets all waves pass.
#pragma once

#include "solver/ports/port_mode.hpp"
#include "solver/space/impedance.hpp"

namespace dgwave {

/// One side of a face of a port inside the mesh.
struct SheetFace {
  Index face;
  double own, other;  // the impedances on its two sides
  double resistance;  // infinite for a wave port
};

/// Appends the walls' `fits`, and tells the ports their reflections. `bound` is the operator's spectral
/// bound.
std::vector<SheetFace> terminate_ports(const Space& space, std::vector<PortMode>& ports, const Interval& band,
                                       double bound, const std::vector<WallFit>* earlier,
                                       std::vector<WallFit>& fits);

/// Gives the faces their couplings.
void attach_sheets(const Space& space, const std::vector<SheetFace>& sheets, Problem& problem);

}  // namespace dgwave
