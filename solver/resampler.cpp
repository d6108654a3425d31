#include "solver/resampler.hpp"

#include "core/lagrange.hpp"

namespace dgwave {

void Resampler::push(std::span<const double> values, Traces& traces) {
  const std::size_t step = pushed_++;
  if (!rate_) {
    traces.times.push_back(schedule_.time(step));
    traces.values.insert(traces.values.end(), values.begin(), values.end());
    return;
  }
  static constexpr std::array<double, 8> offsets{0, 1, 2, 3, 4, 5, 6, 7};
  const std::size_t width = std::min(offsets.size(), schedule_.steps + 1);
  recent_.emplace_back(values.begin(), values.end());
  if (recent_.size() > width) recent_.pop_front();
  if (recent_.size() < width) return;

  const auto oldest = static_cast<double>(step + 1 - width);
  for (; static_cast<double>(sampled_) < output_count(schedule_.end, 1 / *rate_); ++sampled_) {
    const double time = static_cast<double>(sampled_) / *rate_;
    const double offset = time / schedule_.step() - oldest;
    if (step < schedule_.steps && offset > static_cast<double>(width) / 2) break;
    const std::vector<double> weights = lagrange_weights(std::span(offsets).first(width), offset);
    traces.times.push_back(time);
    const std::size_t first = traces.values.size();
    traces.values.resize(first + values.size());
    for (std::size_t k = 0; k < width; ++k) {
      for (std::size_t i = 0; i < values.size(); ++i) traces.values[first + i] += weights[k] * recent_[k][i];
    }
  }
}

}  // namespace dgwave
