// How well a time step carries a case's waves, beside its mesh.
#pragma once

#include "solver/signals/drives.hpp"
#include "solver/space/space.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// About how fast the method itself damps a diffuse sound field of this frequency, in dB a second.
double numerical_decay(const Space& space, const Schedule& schedule, double frequency);

/// Keeps the step's error small beside the mesh's.
class StepAccuracy {
 public:
  StepAccuracy(const Space& space, const std::vector<Drive>& drives);

  /// The largest stable step where Polynomial::longest will do, or else one for Polynomial::accurate.
  [[nodiscard]] double automatic_step(double stable, bool local) const;
  /// The largest stable step that is of use. Beyond it, the error over the run would pass the mesh's own, or
  /// else 1e-3.
  [[nodiscard]] double longest_stable_step() const {
    return longest_step_ / (has_hexahedra_ ? 1 : RungeKutta::accurate_share);
  }

 private:
  [[nodiscard]] double error_of(Polynomial polynomial, double frequency, double step) const;

  bool has_hexahedra_;
  double frequency_ = 0, duration_;
  double local_tolerance_;  // so that traces do not change by 1e-3 with `time.local`
  double tolerance_ = HUGE_VAL;
  double longest_step_ = HUGE_VAL, longest_rough_step_ = HUGE_VAL;  // for each polynomial
};

}  // namespace dgwave
