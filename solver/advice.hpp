// What a user should hear before a run that can go ahead.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

void advise(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
