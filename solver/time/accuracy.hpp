// How well a mesh and a step carry a case's waves, from measured errors of cavity modes.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// Of the sources and the driven walls, in Hz, or the one that `output.room` asks for; zero if there is none.
double top_frequency(const Discretisation& d);

/// About how fast the method itself damps a diffuse sound field of this frequency, in dB a second.
double numerical_decay(const Discretisation& d, double frequency);

/// The element size for Gmsh at which that is small beside a room's own decay.
double size_for_reverberation(int order, double wavelength);

/// Keeps the step's error small beside the mesh's.
class StepAccuracy {
 public:
  explicit StepAccuracy(const Discretisation& d);

  /// The largest stable step where Polynomial::longest will do, or else one for Polynomial::accurate.
  [[nodiscard]] double automatic_step(double stable, bool local) const;
  /// Whose error over the run stays below the mesh's own, or else below 1e-3.
  [[nodiscard]] double longest_step() const { return longest_step_; }

 private:
  [[nodiscard]] double error_of(Polynomial polynomial, double frequency, double step) const;

  double frequency_ = 0, duration_;
  double tolerance_ = HUGE_VAL;
  double longest_step_ = HUGE_VAL, longest_rough_step_ = HUGE_VAL;  // for each polynomial
};

}  // namespace dgwave
