// Rank 0 sets a case up, runs the time loop and writes the results, just as a serial run does. Its back end
// passes each batch of work on to all ranks, and joins their answers.
#pragma once

#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives each element of `whole` to the rank in `owners`. Throws the first rank's failure, as the back end
/// will.
Prepared prepare_all(World& world, const Problem& whole, std::vector<int> owners, const Device& device,
                     const Tuning& tuning, DeviceChoice choice);

/// Lets the other ranks end, with this exit status.
void dismiss(World& world, int status);

}  // namespace dgwave::ranks
