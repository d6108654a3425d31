#include "solver/observe/resampler.hpp"

#include "core/lagrange.hpp"
#include "solver/element/quadrature.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {
namespace {

constexpr std::size_t stencil_steps = 8;

}  // namespace

void Resampler::push(double time, std::span<const double> values, Traces& traces) {
  if (!rate_ && integrated_ == 0) {
    if (time < 0) return;
    ++memory_.samples;
    return traces.append(time, values);
  }
  Traces& recent = memory_.recent;
  ++memory_.pushed;
  memory_.integrals.resize(values.size());
  if (recent.times.size() == stencil_steps) {
    recent.times.erase(recent.times.begin());
    recent.values.erase(recent.values.begin(), recent.values.begin() + std::ssize(values));
  }
  recent.append(time, values);
  // An interval waits until it lies in the middle of the recent steps.
  while (recent.times.size() == stencil_steps && memory_.intervals + stencil_steps / 2 < memory_.pushed)
    finish_interval(false, traces);
}

Traces Resampler::last_samples() const {
  Traces traces;
  for (Resampler rest = *this; rest.memory_.intervals + 1 < memory_.pushed;)
    rest.finish_interval(rest.memory_.intervals + 2 == memory_.pushed, traces);
  return traces;
}

std::vector<double> Resampler::values_at(double time) const {
  const std::vector<double> weights = lagrange_weights(memory_.recent.times, time);
  std::vector<double> values(memory_.integrals.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] += weights[k] * memory_.recent.values[k * values.size() + i];
  }
  return values;
}

std::vector<double> Resampler::integrals_at(double from, double to) const {
  static const LineRule rule = gauss_legendre(4);
  std::vector<double> integrals = memory_.integrals;
  for (std::size_t k = 0; k < rule.points.size() && integrated_ > 0 && to != from; ++k) {
    const std::vector<double> values = values_at(std::lerp(from, to, rule.points[k]));
    for (std::size_t i = 0; i < values.size(); ++i) integrals[i] += rule.weights[k] * (to - from) * values[i];
  }
  return integrals;
}

void Resampler::finish_interval(bool last, Traces& traces) {
  const std::vector<double>& times = memory_.recent.times;
  const std::size_t oldest = memory_.pushed - times.size();
  const double start = times[memory_.intervals - oldest];
  const double end = times[++memory_.intervals - oldest];
  const double count =
      rate_ ? output_count(end, 1 / *rate_) : static_cast<double>(memory_.samples + (last ? 2 : 1));
  for (double next = start; static_cast<double>(memory_.samples) < count && start >= 0; ++memory_.samples) {
    const double time = rate_ ? static_cast<double>(memory_.samples) / *rate_ : std::exchange(next, end);
    if (!last && time >= end) break;
    traces.times.push_back(time);
    const std::vector<double> values = values_at(time);
    const std::vector<double> integrals = integrals_at(start, time);
    for (std::size_t first = 0; first < values.size(); first += fields_) {
      traces.values.insert(traces.values.end(), &values[first], &values[first] + fields_);
      traces.values.insert(traces.values.end(), &integrals[first], &integrals[first] + integrated_);
    }
  }
  memory_.integrals = integrals_at(start, end);
}

}  // namespace dgwave
