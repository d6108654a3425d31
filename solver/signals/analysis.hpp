// When a signal starts, and which frequencies it holds. All is found from its values, so that a formula, an
// expression and a file of the same function are treated alike.
#pragma once

#include "solver/model/signal.hpp"

namespace dgwave {

/// The energy of half an octave, at its centre of mass.
struct SpectralLine {
  double frequency, energy;
};

struct SignalAnalysis {
  double peak = 0;
  /// Where it changes, as far as the run can tell. It is zero before that, unless it is `endless`.
  Interval window{0, 0};
  /// An expression that does not die away towards the past.
  bool endless = false;
  /// It keeps away from zero to the run's end, as a step does.
  bool ends_on_a_level = false;
  /// When it first reaches a millionth of its peak; infinite if it is silent.
  double onset = HUGE_VAL;
  /// Where the spectrum has fallen to 3% of its peak. For a step or a plateau, the spectrum of the slope.
  double top_frequency = 0;
  /// The same for 0.1%; infinite if the survey did not see the end of it.
  double faint_frequency = 0;
  /// A time between samples at which none of that is missed.
  double interval = HUGE_VAL;
  /// Up to the top frequency, ascending.
  std::vector<SpectralLine> lines{};
  /// The same in bands of 4%, and far beyond the top, where a mesh errs most.
  std::vector<SpectralLine> narrow_lines{};
};

/// For a run to `end`. Refuses, under `key`, a signal that is not finite somewhere in it.
SignalAnalysis analyse(const Signal& signal, double end, const std::string& key);

}  // namespace dgwave
