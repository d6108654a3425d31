// When a run's sources end, and how far its energy has fallen since.
#pragma once

#include "solver/sources/sources.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// After which every signal, wherever it acts, stays within that share of its peak of zero, or of a value
/// that it keeps. It is the run's end if one goes on until then.
double quiet_time(const Sources& sources, const Schedule& schedule, double share);

/// For `time.decay` without a room. A moment that stays leaves a static stress, so in an open domain the
/// energy then counts from the level at which it settles.
class EnergyDecay {
 public:
  EnergyDecay(const Space& space, const Sources& sources, const Schedule& schedule);

  void record(const std::vector<double>& times, const std::vector<double>& energies);
  [[nodiscard]] bool is_reached(double time) const { return time >= quiet_time_ && has_fallen(); }
  /// Of a run that has ended at that time.
  [[nodiscard]] std::vector<Warning> advise(double time) const;

 private:
  [[nodiscard]] bool has_fallen() const;

  double share_, quiet_time_, peak_ = 0, last_ = 0;
  double crossing_ = HUGE_VAL;  // of the mesh by the slowest wave, where the energy may settle
  std::vector<std::pair<double, double>> history_;  // then the times and energies since the sources ended
};

}  // namespace dgwave
