// Members as processes on this machine.
#pragma once

#include "app/sweep/sweep_directory.hpp"

namespace dgwave::sweep {

/// Returns when all have ended, or those that a signal found running have. `memory` is the most that one
/// needs on the CPU.
void run_locally(const SweepDirectory& directory, const std::vector<std::size_t>& members,
                 const SweepArguments& sweep, DeviceArguments device, double memory, std::size_t runs);

}  // namespace dgwave::sweep
