// The time history s(t) of a source or a driven wall.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "solver/expression.hpp"

namespace dgwave {

struct Signal {
  std::function<double(double)> at;
  /// Where the spectrum has fallen to about 3% of its peak, for the built-in shapes, whose own peak is
  /// about 1.
  std::optional<double> top_frequency;
};

Signal ricker_signal(double frequency, double delay);
Signal gaussian_signal(double width, double delay);
Signal step_signal(double width, double delay);
Signal burst_signal(double frequency, double cycles);
Signal expression_signal(const Expression& expression);

/// Zero outside `times`, which ascend. Between samples it is a quintic where six lie about evenly, and of
/// lower degree where they do not, since that would overshoot.
Signal sampled_signal(std::vector<double> times, std::vector<double> values);

/// A look at a signal over a whole run.
struct SignalSurvey {
  double peak = 0;
  double top_frequency = 0;
};

/// Refuses, under `key`, a signal that is not finite somewhere in it.
SignalSurvey survey(const Signal& signal, double end, std::size_t steps, const std::string& key);

}  // namespace dgwave
