// Receiver samples at a uniform rate, from those at every step.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "solver/discretisation.hpp"

namespace dgwave {

struct Traces {
  std::vector<double> times;
  std::vector<double> values;  // [time][receiver][field], SI
};

/// How many of the times 0, interval, 2 interval ... fall within a run, the end included but for rounding.
inline double output_count(double end, double interval) {
  return std::floor(end / interval * (1 + 1e-12)) + 1;
}

/// Interpolates through the eight nearest steps, whose error lies far below the scheme's. Without a rate it
/// passes the steps through.
class Resampler {
 public:
  Resampler(const Schedule& schedule, std::optional<double> rate) : schedule_(schedule), rate_(rate) {}

  /// Takes the next step's values, from step 0 on, and appends the samples that they complete.
  void push(std::span<const double> values, Traces& traces);

 private:
  Schedule schedule_;
  std::optional<double> rate_;
  std::deque<std::vector<double>> recent_;
  std::size_t pushed_ = 0, sampled_ = 0;
};

}  // namespace dgwave
