// What a user should hear before a run that can go ahead.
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

/// About how fast the method itself damps a diffuse sound field of this frequency, in dB a second.
double numerical_decay(const Discretisation& d, double frequency);

/// The element size for Gmsh at which that is small beside a room's own decay.
double size_for_reverberation(int order, double wavelength);

void advise(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
