// What meets each side of the mesh, as the model of the PML's echo needs it.
#pragma once

#include "solver/pml/guides.hpp"
#include "solver/scene/band.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

/// How long the waves matter. It is not the run's own length, so that a run that is extended has the layer of
/// an unbroken one.
double duration_of(const Scene& scene, const std::vector<Drive>& drives, const InitialBand& initial);

/// The spectra of what reaches the receivers, as far as the mesh carries it; and each monitored frequency.
std::vector<std::vector<SpectralLine>> spectra_of(const Scene& scene, const std::vector<Drive>& drives,
                                                  const InitialBand& initial, double resolved,
                                                  double duration);

/// Sets how far the waves travel across a side and along it.
void add_paths(const Scene& scene, int side, double front, PmlDemand& demand);

/// Of the solid guides that run into a side.
Ringing ringing_of(const Scene& scene, const std::vector<GuideFace>& guides);

/// Warns if a guide is heard to ring for longer than the PML has room for.
void vet_ringing(const Scene& scene, const std::vector<Drive>& drives, double room_until,
                 std::vector<Warning>& warnings);

}  // namespace dgwave
