// The damped oscillations that make up some signals, by the matrix pencil method on one narrow band at a
// time.
#pragma once

#include "fitting/algebra.hpp"

namespace dgwave::fitting {

/// amplitude exp(-decay t) cos(2 pi frequency t + phase), with t in samples from the first.
struct Harmonic {
  double frequency, decay;
  double amplitude;  // the norm over the signals
};

struct Inversion {
  std::vector<Harmonic> harmonics;  // by rising frequency
  bool is_crowded = false;          // strong ones could not be told apart, and are left out
};

constexpr std::size_t least_inversion_samples = 64;

/// Those between two frequencies, which are in cycles a sample. The signals are equally long and share their
/// harmonics. `noise` is their relative error.
Inversion harmonic_inversion(const Rows& signals, double from, double to, double noise);

}  // namespace dgwave::fitting
