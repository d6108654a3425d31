#pragma once

#include "app/json.hpp"
#include "solver/model.hpp"

namespace dgwave {

/// From a validated case. Reads the signal and receiver files that it names.
Model read_model(const Json& values, const Shape& shape);

}  // namespace dgwave
