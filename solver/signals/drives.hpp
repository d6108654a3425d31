// The signals of a model's sources and driven walls, as a run applies them.
#pragma once

#include "solver/model/model.hpp"
#include "solver/signals/analysis.hpp"

namespace dgwave {

struct Drive {
  std::string key;  // of the source or the wall
  Signal signal;
  SignalAnalysis analysis;
  bool is_rate = false;  // the loads take its derivative
  /// The least delay with which it reaches anything; infinite for a plane wave that meets nothing.
  double least_delay = 0;
  double last_delay = -HUGE_VAL;  // of a plane wave: that with which it leaves the mesh

  /// Whether it holds more than one sample a step can follow.
  bool is_rough = false;

  Index port = no_index;  // that it drives
  bool is_on = true;      // ports are driven in turn, and the sources in a run of their own

  std::string signal_key{};  // that messages about the signal cite

  [[nodiscard]] double at(double time) const { return is_on ? signal.at(time) : 0; }
  /// Makes an endless signal zero before t = 0.
  void switch_on_at_zero();
};

/// The sources' in their order, then the driven walls', and then the ports'.
std::vector<Drive> drives_of(const Model& model);

/// In Hz: all that the ports must be right at.
Interval band_of_ports(const Model& model, const std::vector<Drive>& drives);

/// The highest of their top frequencies, in Hz; zero if there are none.
double highest_frequency(const std::vector<Drive>& drives);

/// That, or the one that `output.room` asks for.
inline double top_frequency(const Model& model, const std::vector<Drive>& drives) {
  return model.room ? model.room->max_frequency : highest_frequency(drives);
}

/// Low-passes those that hold more than steps of this length can follow.
void fit_to_step(std::vector<Drive>& drives, double step);

/// When the first starts, or zero if none does so earlier.
double earliest_start(const std::vector<Drive>& drives);

}  // namespace dgwave
