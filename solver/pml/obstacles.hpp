// What keeps the PML from lying inside the mesh. It is exact, and stable, only where nothing changes along
// its axis; and it spoils whatever lies in it.
#pragma once

#include "solver/scene/band.hpp"

namespace dgwave {

/// Refuses a mesh whose outside is not a box where the layer lies, or that has no side there.
void require_box(const Scene& scene);

/// [side]: a clause that names the first obstacle, or nothing.
std::array<std::string, 6> find_obstacles(const Scene& scene, const Resolution& resolution,
                                          const InitialBand& initial);

/// Refuses a side that must be extruded for that reason, but is not flat.
void require_flat(const Scene& scene, int side, const std::string& reason);

}  // namespace dgwave
