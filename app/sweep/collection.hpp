// sweep.csv and sweep.h5, from the members' results.
#pragma once

#include "app/sweep/sweep_directory.hpp"

namespace dgwave::sweep {

/// Replaces both files. Gives each member's outcome, without its summary but for the warnings.
std::vector<Outcome> collect(const SweepDirectory& directory, const Manifest& manifest);

}  // namespace dgwave::sweep
