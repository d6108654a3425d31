// How fast the operator's stiffest mode decays: a bound, from which stable_step.hpp starts.
//
// In the energy product L is a skew part plus the upwind penalty, a sum over faces of -(jump)^2. Bounding
// each (a - b)^2 by (1 + x) a^2 + (1 + 1 / x) b^2, for any x > 0, leaves one small problem for each element:
// the largest eigenvalue of sum_f weight_f lift_f trace_f. The largest of these bounds the real part of every
// eigenvalue of L, on any mesh and with any materials and walls.
//
// A hexahedron has a weight for each axis. Its constants are those of a lattice of bricks, so there the
// figure is an estimate of the step, and no bound.
#pragma once

#include "solver/space/operator.hpp"

namespace dgwave {

struct SpectralBound {
  double rate;                  // the bound, scaled
  std::size_t element;          // the stiffest
  double typical_rate;          // of the median element that moves
  double damping = 0;           // the largest part that a conductor has in any element's
  std::vector<double> rates{};  // by element; `rate` is the largest
  /// The same, relieved by near neighbours alone. Of all the sweeps, that gives the cheapest levels.
  std::vector<double> local_rates{};
};

/// Of one row of the material table, scaled.
struct Stiffness {
  double speed;           // of the fastest wave
  double damping;         // which adds to the bound
  double contrast = 0;    // the most between a graded cell's points and its centre
  double hex_factor = 1;  // what a solid's ratio of speeds adds on hexahedra
};

SpectralBound spectral_bound(const Operator& op, const std::vector<Basis>& bases,
                             const std::vector<Stiffness>& materials);

}  // namespace dgwave
