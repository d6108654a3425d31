// What a run does once its sources have ended: how far its energy has fallen, and its resonances.
#pragma once

#include "solver/observe/resampler.hpp"
#include "solver/sources/sources.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

/// After which every signal, wherever it acts, stays under that share of its peak. A moment's counts by its
/// change. It is the run's end if one goes on until then.
double quiet_time(const Sources& sources, const Schedule& schedule, double share);

/// For `time.decay` without a room.
class EnergyDecay {
 public:
  EnergyDecay(const Sources& sources, const Schedule& schedule, double decibels);

  void record(std::span<const double> energies);
  [[nodiscard]] bool is_reached(double time) const { return time >= quiet_time_ && last_ <= share_ * peak_; }
  /// Of a run that has ended at that time.
  [[nodiscard]] std::vector<Warning> advise(double time) const;

 private:
  double share_, quiet_time_, peak_ = 0, last_ = 0;
};

struct Resonance {
  std::size_t receiver;
  double frequency, q;  // q is infinite if no decay shows
  double amplitude;     // of the equation's first array, when the sources end
};

/// Refuses a case that leaves none to find.
void vet_resonances(const Space& space, const Sources& sources, const Schedule& schedule);

class Resonances {
 public:
  Resonances(const Space& space, const Sources& sources, const Schedule& schedule);

  void record(const Traces& traces);
  /// By receiver, and then by frequency.
  [[nodiscard]] std::vector<Resonance> find(std::vector<Warning>& warnings) const;

 private:
  const Space& space_;
  double start_;
  std::size_t components_;
  std::vector<double> times_;
  std::vector<std::vector<double>> values_;  // [receiver][component]
};

}  // namespace dgwave
