// Whether a case is stepped locally, and with which levels. Like the step, that depends on the case alone.
#pragma once

#include "solver/sources/sources.hpp"
#include "solver/space/assembly.hpp"
#include "solver/time/step_accuracy.hpp"

namespace dgwave {

struct LevelChoice {
  Levels levels;
  /// The largest of level 0 that is known to be stable, in seconds. With one level that is the global step.
  double stable_step;
};

LevelChoice choose_levels(const Space& space, const Assembly& assembly, const Sources& sources,
                          const StepAccuracy& accuracy, double global_step);

}  // namespace dgwave
