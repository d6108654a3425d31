// Between expressions and states.
#pragma once

#include <span>

#include "solver/discretisation.hpp"

namespace dgwave {

/// The model's initial fields as a state, scaled; empty if it has none. Refuses values that are not finite.
std::vector<double> interpolate_initial(const Discretisation& d);

/// A perfect conductor holds no E, and a fluid no stress but a pressure.
void drop_impossible_fields(const Discretisation& d, std::vector<double>& state);

/// So that a mistake in `exact` shows before the run, not after it.
void require_finite_exact(const Discretisation& d);

/// L2 norms in SI units, jointly over the fields that `exact` gives.
struct ErrorNorms {
  double difference, exact;
};

/// Of a scaled state, at the model's end.
ErrorNorms measure_error(const Discretisation& d, std::span<const double> state);

}  // namespace dgwave
