// All that drives a run: signals, plane waves and loads. They change nothing in the space or its operator.
#pragma once

#include "solver/sources/loads.hpp"

namespace dgwave {

struct Sources {
  /// Refuses sources that cannot be placed.
  Sources(const Space& space, const Operator& op, std::vector<Drive> all);
  // Its members point into `drives`.
  Sources(Sources&&) = default;
  Sources(const Sources&) = delete;

  std::vector<Drive> drives;
  Incidence incidence;
  std::vector<Excitation> excitations;
  Loads loads;
  /// The SI value of a flow of one in the state. It makes the largest field or load about one.
  double flow = 1;
};

/// With signals that steps of that length can follow, and in the unit of flow for a run from `start`, or in
/// an `earlier` run's.
Sources fitted_to_run(Sources sources, const Space& space, const Problem& problem, double step, double start,
                      std::optional<double> earlier);

}  // namespace dgwave
