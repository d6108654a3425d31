#include "solver/resampler.hpp"

#include "core/lagrange.hpp"
#include "solver/quadrature.hpp"

namespace dgwave {
namespace {

constexpr std::array<double, 8> step_offsets{0, 1, 2, 3, 4, 5, 6, 7};

}  // namespace

void Resampler::push(std::span<const double> values, Traces& traces) {
  const std::size_t step = pushed_++;
  if (!rate_ && integrated_ == 0) {
    traces.times.push_back(schedule_.time(step));
    traces.values.insert(traces.values.end(), values.begin(), values.end());
    return;
  }
  const std::size_t width = std::min(step_offsets.size(), schedule_.steps + 1);
  integrals_.resize(values.size());
  recent_.emplace_back(values.begin(), values.end());
  if (recent_.size() > width) recent_.pop_front();
  if (recent_.size() < width) return;
  // An interval waits until it lies in the middle of the recent steps, or the run ends.
  while (interval_ < (step == schedule_.steps ? step : step + 1 - width / 2)) finish_interval(traces);
}

std::vector<double> Resampler::values_at(double offset) const {
  const std::vector<double> weights = lagrange_weights(std::span(step_offsets).first(recent_.size()), offset);
  std::vector<double> values(integrals_.size());
  for (std::size_t k = 0; k < recent_.size(); ++k) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += weights[k] * recent_[k][i];
  }
  return values;
}

std::vector<double> Resampler::integrals_at(double from, double to) const {
  static const LineRule rule = gauss_legendre(4);
  std::vector<double> integrals = integrals_;
  for (std::size_t k = 0; k < rule.points.size() && integrated_ > 0 && to != from; ++k) {
    const std::vector<double> values = values_at(std::lerp(from, to, rule.points[k]));
    for (std::size_t i = 0; i < values.size(); ++i)
      integrals[i] += rule.weights[k] * (to - from) * schedule_.step() * values[i];
  }
  return integrals;
}

void Resampler::finish_interval(Traces& traces) {
  const auto oldest = static_cast<double>(pushed_ - recent_.size());
  const double start = static_cast<double>(interval_++) - oldest;
  const double count =
      rate_ ? output_count(schedule_.end, 1 / *rate_) : static_cast<double>(schedule_.steps + 1);
  for (; static_cast<double>(sampled_) < count; ++sampled_) {
    const auto number = static_cast<double>(sampled_);
    const double offset = (rate_ ? number / *rate_ / schedule_.step() : number) - oldest;
    if (interval_ < schedule_.steps && offset >= start + 1) break;
    traces.times.push_back(rate_ ? number / *rate_ : schedule_.time(sampled_));
    const std::vector<double> values = values_at(offset);
    const std::vector<double> integrals = integrals_at(start, offset);
    for (std::size_t first = 0; first < values.size(); first += fields_) {
      traces.values.insert(traces.values.end(), &values[first], &values[first] + fields_);
      traces.values.insert(traces.values.end(), &integrals[first], &integrals[first] + integrated_);
    }
  }
  integrals_ = integrals_at(start, start + 1);
}

}  // namespace dgwave
