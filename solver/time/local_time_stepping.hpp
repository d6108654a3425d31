// Whether a case is stepped locally, and with which levels. Like the step, that depends on the case alone.
#pragma once

#include "solver/time/accuracy.hpp"

namespace dgwave {

/// Sets the problem's levels, and gives the largest step of level 0 that is known to be stable, in seconds.
/// With one level that is the global step.
double choose_levels(Discretisation& d, const StepAccuracy& accuracy);

/// What stepping locally saves, as factors on the time of global steps.
struct Gain {
  double counted;  // if only the updates of each level's own elements took time
  double cpu, gpu;
};
Gain predicted_gain(const Discretisation& d);

/// Of the stepping, on CPU threads and on an H100.
struct Estimate {
  double cpu, gpu;
};
Estimate estimated_seconds(const Discretisation& d, int threads);

/// A sentence, where levels too small to fill a GPU would slow it down.
std::optional<std::string> advice_for_gpus(const Discretisation& d);

/// Updates of nodes in a step of level 0, overlaps included.
double node_stages_a_step(const Problem& problem);

}  // namespace dgwave
