// What a user should hear before a run that can go ahead.
#pragma once

#include "solver/time/time_plan.hpp"

namespace dgwave {

void advise(const Space& space, const Assembly& assembly, const Sources& sources, const TimePlan& time,
            std::vector<Warning>& warnings);

}  // namespace dgwave
