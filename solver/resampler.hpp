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

/// Interpolates through the eight nearest steps, whose error lies below the scheme's.
class Resampler {
 public:
  /// Without a rate, the samples are the steps. Each receiver's `fields` are followed by the integrals over
  /// time of the first `integrated`.
  Resampler(const Schedule& schedule, std::optional<double> rate, std::size_t fields, std::size_t integrated)
      : schedule_(schedule), rate_(rate), fields_(fields), integrated_(integrated) {}

  /// Takes the next step's values, from step 0 on, and appends the samples that they complete.
  void push(std::span<const double> values, Traces& traces);

 private:
  /// Offsets are in steps from the oldest recent one.
  [[nodiscard]] std::vector<double> values_at(double offset) const;
  [[nodiscard]] std::vector<double> integrals_at(double from, double to) const;
  void finish_interval(Traces& traces);

  Schedule schedule_;
  std::optional<double> rate_;
  std::size_t fields_, integrated_;
  std::deque<std::vector<double>> recent_;
  std::vector<double> integrals_;  // of every field, up to the start of the next interval
  std::size_t pushed_ = 0, interval_ = 0, sampled_ = 0;
};

}  // namespace dgwave
