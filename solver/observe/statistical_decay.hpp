// The reverberation times that Sabine's and Eyring's formulas give for a diffuse field.
#pragma once

#include "room/decay.hpp"
#include "solver/space/impedance.hpp"

namespace dgwave {

struct StatisticalDecay {
  double band;             // its nominal centre, in Hz
  double mean_absorption;  // of all walls
  double sabine, eyring;   // in seconds; infinite if nothing absorbs
};

/// For the bands of `output.room`, with its air. It takes what the case asks of each wall, and an open one as
/// absorbing all. Empty in 2D.
std::vector<StatisticalDecay> statistical_decays(const Space& space, const std::vector<WallFit>& fits);

}  // namespace dgwave
