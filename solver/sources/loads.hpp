// Sources and driven walls as vectors on elements.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// Also lists the signals that the loads number.
Loads make_loads(const Discretisation& d, std::vector<Excitation>& excitations);

}  // namespace dgwave
