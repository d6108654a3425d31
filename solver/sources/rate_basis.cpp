#include "solver/sources/rate_basis.hpp"

#include <numbers>

namespace dgwave {
namespace {

constexpr int rate_stencil = 8;
/// Of the step to either side, in delays.
constexpr double step_reach = 7;

/// Lagrange's, for the nodes 0 to 7.
std::array<double, rate_stencil> even_weights(double place) {
  static constexpr std::array<double, rate_stencil> divisors{-5040, 720, -240, 144, -144, 240, -720, 5040};
  std::array<double, rate_stencil> weights{};
  double before = 1, after = 1;
  for (int i = 0; i < rate_stencil; before *= place - i++) weights[i] = before / divisors[i];
  for (int i = rate_stencil - 1; i >= 0; after *= place - i--) weights[i] *= after;
  return weights;
}

}  // namespace

RateBasis::RateBasis(const Space& space, const Drive& typical) : end_(space.model.end) {
  constexpr double radians_apart = 0.65;
  const double top = typical.analysis.top_frequency > 0 ? typical.analysis.top_frequency : 1 / end_;
  const double asked = space.model.accuracy.value_or(Accuracy{}).max_frequency.value_or(top);
  const double band = std::min(
      3 * top, std::clamp(std::min(top, 1.5 * asked), space.resolution.frequency, space.resolution.highest));
  spacing_ = radians_apart / (2 * std::numbers::pi * band);
}

/// The rate becomes a train of impulses, and each is shared among the delays around it.
std::pair<long, std::vector<double>> RateBasis::weights_for(const Emitter& emitter) const {
  const auto& [interval, samples] = *emitter.rate;
  const double parts = std::ceil(8 * interval / spacing_), last = end_ / spacing_ + step_reach + rate_stencil;
  const double start = (emitter.delay - interval) / spacing_, stride = interval / parts / spacing_;
  if (start > last) return {0, {}};
  const auto first_of = [](double place) {
    return static_cast<long>(std::floor(place)) + 1 - rate_stencil / 2;
  };
  std::vector<double> weights;
  for (std::size_t i = 0; i <= samples.size(); ++i) {
    for (long part = 0; static_cast<double>(part) < parts; ++part) {
      const double place = start + (static_cast<double>(i) * parts + static_cast<double>(part)) * stride;
      if (place > last) return {first_of(start), weights};
      const double impulse = interval / parts *
                             std::lerp(i > 0 ? samples[i - 1] : 0.0, i < samples.size() ? samples[i] : 0.0,
                                       static_cast<double>(part) / parts);
      if (impulse == 0) continue;
      const long at = first_of(place) - first_of(start);
      weights.resize(at + rate_stencil);
      for (long k = at; const double weight : even_weights(place - static_cast<double>(first_of(place))))
        weights[k++] += impulse * weight;
    }
  }
  return {first_of(start), weights};
}

/// Its slope is a Gaussian times the polynomial that makes its spectrum 1 - O(omega^8).
void RateBasis::give_step_to(Drive& drive) const {
  const Interval window{-step_reach * spacing_, step_reach * spacing_};
  drive.signal = {[spacing = spacing_](double time) {
                    const double u = time / spacing;
                    if (std::abs(u) > step_reach) return u > 0 ? 1.0 : 0.0;
                    const double bell = std::exp(-u * u / 2) / std::sqrt(2 * std::numbers::pi);
                    return std::erfc(-u / std::numbers::sqrt2) / 2 +
                           bell * u * (57 + u * u * (u * u - 16)) / 48;
                  },
                  window};
  SignalAnalysis& analysis = drive.analysis;
  analysis.onset = window.first - rate_stencil * spacing_ / 2;
  analysis.window = window;
  analysis.peak = 1;
  analysis.faint_frequency = 0.85 / spacing_;
  analysis.interval = spacing_ / 4;
}

}  // namespace dgwave
