#include "solver/signals/delays.hpp"

#include <numbers>

#include "core/error.hpp"
#include "core/lagrange.hpp"

namespace dgwave {
namespace {

constexpr std::ptrdiff_t delay_stencil = 8;
constexpr double radians_between_delays = 0.65;
constexpr double max_delays = 100'000;

}  // namespace

DelayBasis::DelayBasis(std::vector<double> delays, double frequency, const std::string& key)
    : delays_(std::move(delays)) {
  std::sort(delays_.begin(), delays_.end());
  delays_.erase(std::unique(delays_.begin(), delays_.end()), delays_.end());
  const double first = delays_.front();
  const double last = delays_.back();
  const double intervals =
      std::max<double>(std::ceil(2 * std::numbers::pi * frequency * (last - first) / radians_between_delays),
                       delay_stencil - 1);
  if (std::min(intervals, static_cast<double>(delays_.size())) > max_delays) {
    refuse(key,
           "the delays span {:.3g} s, which is {:.3g} periods of the signal's band. Check that they are in "
           "seconds.",
           last - first, frequency * (last - first));
  }
  if (static_cast<double>(delays_.size()) <= intervals + 1) return;
  delays_.resize(static_cast<std::size_t>(intervals) + 1);
  for (std::size_t i = 0; i < delays_.size(); ++i)
    delays_[i] = std::lerp(first, last, static_cast<double>(i) / intervals);
}

std::pair<Index, std::vector<double>> DelayBasis::weights_for(double delay) const {
  const auto next = std::lower_bound(delays_.begin(), delays_.end(), delay);
  if (*next == delay) return {static_cast<Index>(next - delays_.begin()), {1.0}};
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(next - delays_.begin() - delay_stencil / 2, 0,
                                                          std::ssize(delays_) - delay_stencil);
  return {static_cast<Index>(first),
          lagrange_weights(std::span(delays_).subspan(first, delay_stencil), delay)};
}

}  // namespace dgwave
