// The map of `output.ground_motion`: in results.h5, and as ground_motion.vtu.
#pragma once

#include "core/files.hpp"
#include "kernels/problem/backend.hpp"
#include "solver/simulation.hpp"

namespace dgwave {

/// Nothing else may have results.h5 open.
void write_ground_motion(const Simulation& simulation, Backend& backend, const Path& directory);

}  // namespace dgwave
