// How well a mesh and a step carry a case's waves, from measured errors of cavity modes.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

struct Resolution {
  double frequency;     // the highest that every element carries with an error of about 1% a wavelength
  std::size_t element;  // that limits it
  double edge;          // its mean edge, in metres
};

Resolution resolution_of(const Discretisation& d);

/// Of the sources and the driven walls, in Hz; zero if there are none.
double highest_emitted_frequency(const Discretisation& d);

/// That, once the loads are made; or the one that `output.room` asks for.
double top_frequency(const Discretisation& d);

/// About how fast the method itself damps a diffuse sound field of this frequency, in dB a second.
double numerical_decay(const Discretisation& d, double frequency);

/// The element size for Gmsh at which that is small beside a room's own decay.
double size_for_reverberation(int order, double wavelength);

/// Keeps the step's error small beside the mesh's.
class StepAccuracy {
 public:
  explicit StepAccuracy(const Discretisation& d);

  /// The largest stable step where Polynomial::longest will do, or else that of Polynomial::accurate.
  [[nodiscard]] double automatic_step(double stable, bool local) const;

 private:
  double frequency_ = 0, duration_;
  double tolerance_ = HUGE_VAL;
};

}  // namespace dgwave
