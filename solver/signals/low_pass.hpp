// Takes from a signal what time steps cannot follow, which they would otherwise alias to lower frequencies.
#pragma once

#include "solver/signals/analysis.hpp"

namespace dgwave {

/// In cycles a step: all below this passes within 1e-4. As little passes above 0.55.
constexpr double low_pass_edge = 0.25;
/// In steps: how far the filter looks ahead and back.
constexpr int low_pass_reach = 18;

/// The filter has no delay. One thread at a time may evaluate the result.
Signal low_passed(Signal signal, const SignalAnalysis& analysis, double step);

}  // namespace dgwave
