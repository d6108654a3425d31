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

void advise(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
