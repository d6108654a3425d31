// What a user should hear before a run that can go ahead.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

void advise(const Discretisation& d, std::vector<Warning>& warnings);

/// After a run, with its first and last energy: the start of a blow-up that ended too soon to be stopped.
std::vector<Warning> advise_on_growth(const Discretisation& d, double first, double last);

}  // namespace dgwave
