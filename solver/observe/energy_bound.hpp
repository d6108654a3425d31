// The most energy that a stable run can hold: what it held at any earlier time, plus the work that its loads
// have done since. Walls and the flux only take energy away. All values are scaled.
#pragma once

#include <cmath>

namespace dgwave {

/// How far a problem's measured energy may stray from that rule without growing.
struct EnergyMargins {
  /// Of the loads' work, which is sampled once a step.
  double work = 0.25;
  /// Whether those samples are too few, and only the loads' norms can tell what they put in.
  bool by_norms = false;
  /// Of the bound.
  double factor = 1.01;
  /// Of the bound or the largest energy so far, whichever is more.
  double peak_factor = HUGE_VAL;
  /// As a part of the largest energy so far.
  double floor = 1e-9;
  /// Walls and media with memory give back what they have stored, so then only the start counts as an earlier
  /// time.
  bool from_start = false;
};

struct EnergyBound {
  double bound = 0, peak = 0;

  /// After a step. `work` is the step times the loads' power at its start, and `gain` is the most that the
  /// step can have added to sqrt(2 x energy).
  void add_work(double work, double gain, const EnergyMargins& margins);

  /// Whether an energy that was measured after a step can be right, and if so it tightens the bound.
  bool admits(double energy, double gain, const EnergyMargins& margins);
};

}  // namespace dgwave
