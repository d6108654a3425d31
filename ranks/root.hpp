// Rank 0, the root, sets a case up, runs the time loop and writes the results, just as a serial run does. Its
// back end passes each batch of work on to all ranks, and joins their answers.
#pragma once

#include "kernels/device.hpp"
#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives each element of `whole` to the rank in `owners`. Throws the first rank's failure, as the back end
/// will.
Prepared<Backend> prepare_all(World& world, const Problem& whole, const Levels& levels,
                              std::vector<int> owners, const Device& device, const Tuning& tuning,
                              Prepare how);

/// Sets the other ranks to the work that `serve` was given. It does not wait for them.
void let_work_alone(World& world);

/// Lets the other ranks end, with this exit status.
void dismiss(World& world, int status);

}  // namespace dgwave::ranks
