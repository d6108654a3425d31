// What rings on at the receivers once the sources have ended.
#pragma once

#include "solver/observe/resampler.hpp"
#include "solver/sources/sources.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {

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
