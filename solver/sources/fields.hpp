// Between expressions and states.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/backend.hpp"
#include "solver/discretisation.hpp"

namespace dgwave {

/// Takes a piece of a scaled state: whole elements, from number `first` on.
using PieceTaker = std::function<void(std::size_t first, std::span<const double> values)>;

/// The model's initial fields, if it has any. Refuses values that are not finite.
void interpolate_initial(const Discretisation& d, const PieceTaker& take);

/// Its plane waves at the run's start, if it has any.
void interpolate_plane_waves(const Discretisation& d, const PieceTaker& take);

/// All of one state of a back end.
void download_state(const Operator& op, Backend& backend, int state, const PieceTaker& take);

/// One field of a state at `time`, [element][node], with the plane waves wherever it lacks them.
void download_total_field(const Discretisation& d, Backend& backend, int state, int field, double time,
                          std::vector<double>& values);

/// A perfect conductor holds no E, and a fluid no stress but a pressure.
void drop_impossible_fields(const Discretisation& d, std::size_t first, std::span<double> piece);

/// So that a mistake in `exact` shows before the run, not after it.
void require_finite_exact(const Discretisation& d);

/// L2 norms in SI units, jointly over the fields that `exact` gives.
struct ErrorNorms {
  double difference, exact;
};

ErrorNorms measure_error(const Discretisation& d, Backend& backend, int state, double time);

}  // namespace dgwave
