// Which steps a run takes, from its start or from a checkpoint.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// Sets the levels, the global step and the schedule, and fits the drives to that. A resumed run keeps its
/// levels, unless `time.local` now says otherwise.
void schedule_steps(Discretisation& d, const Continuation* earlier);

}  // namespace dgwave
