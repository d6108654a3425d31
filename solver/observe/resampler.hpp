// Receiver samples at a uniform rate, from those at every step.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace dgwave {

struct Traces {
  std::vector<double> times;
  std::vector<double> values;  // [time][receiver][field], SI

  void extend(const Traces& later) {
    times.insert(times.end(), later.times.begin(), later.times.end());
    values.insert(values.end(), later.values.begin(), later.values.end());
  }
  void append(double time, std::span<const double> sample) {
    times.push_back(time);
    values.insert(values.end(), sample.begin(), sample.end());
  }
};

/// Interpolates through the eight nearest steps, whose error lies below the scheme's.
class Resampler {
 public:
  struct Memory {
    Traces recent;                  // steps
    std::vector<double> integrals;  // of every field, up to the start of the next interval
    std::size_t pushed = 0, intervals = 0, samples = 0;  // so far
  };

  /// Without a rate, the samples are the steps. None is before t = 0. Each receiver's `fields` are followed
  /// by the integrals over time of the first `integrated`.
  Resampler(std::optional<double> rate, std::size_t fields, std::size_t integrated, Memory memory)
      : rate_(rate), fields_(fields), integrated_(integrated), memory_(std::move(memory)) {}

  /// Takes the next step's values, from step 0 on, and appends the samples that they complete.
  void push(double time, std::span<const double> values, Traces& traces);
  /// The samples that remain if no more steps come.
  [[nodiscard]] Traces last_samples() const;

  [[nodiscard]] const Memory& memory() const { return memory_; }

 private:
  [[nodiscard]] std::vector<double> values_at(double time) const;
  [[nodiscard]] std::vector<double> integrals_at(double from, double to) const;
  void finish_interval(bool last, Traces& traces);

  std::optional<double> rate_;
  std::size_t fields_, integrated_;
  Memory memory_;
};

}  // namespace dgwave
