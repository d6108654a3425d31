#include "solver/signal.hpp"

#include <bit>
#include <complex>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "core/error.hpp"
#include "core/lagrange.hpp"

namespace dgwave {
namespace {

constexpr double pi = std::numbers::pi;

/// exp(-(2 pi f width)^2 / 2) = 0.03.
double gaussian_top(double width) { return 0.42 / width; }

double interpolate(const std::vector<double>& times, const std::vector<double>& values, double t) {
  if (t < times.front() || t > times.back()) return 0;
  const std::ptrdiff_t size = std::ssize(times);
  const std::ptrdiff_t after =
      std::min(std::upper_bound(times.begin(), times.end(), t) - times.begin(), size - 1);
  const auto stencil = [&](std::ptrdiff_t count) {
    return std::span(times).subspan(std::clamp<std::ptrdiff_t>(after - count / 2, 0, size - count), count);
  };
  const auto even = [](std::span<const double> nodes) {
    double shortest = HUGE_VAL;
    double longest = 0;
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      shortest = std::min(shortest, nodes[i] - nodes[i - 1]);
      longest = std::max(longest, nodes[i] - nodes[i - 1]);
    }
    return longest <= 2 * shortest;
  };
  // A handful of samples is a sketch of straight lines.
  std::ptrdiff_t count = size >= 8 ? 6 : 2;
  while (!even(stencil(count))) count -= 2;
  const std::span<const double> nodes = stencil(count);
  const std::vector<double> weights = lagrange_weights(nodes, t);
  return std::inner_product(weights.begin(), weights.end(), values.begin() + (nodes.data() - times.data()),
                            0.0);
}

/// The frequency below which 99.9% of the samples' energy lies.
double spectral_edge(std::vector<double> samples, double duration) {
  // The run's end cuts the signal off, which is no part of its band.
  const std::size_t fade = samples.size() / 4;
  for (std::size_t i = 0; i < fade; ++i) {
    samples[samples.size() - 1 - i] *=
        std::pow(std::sin(pi / 2 * static_cast<double>(i) / static_cast<double>(fade)), 2);
  }
  samples.resize(2 * samples.size());
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double>().fwd(spectrum, samples);
  std::vector<double> energy(spectrum.size() / 2);
  for (std::size_t i = 0; i < energy.size(); ++i)
    energy[i] = std::norm(spectrum[i]) + (i > 0 ? energy[i - 1] : 0);
  const auto edge = std::lower_bound(energy.begin(), energy.end(), 0.999 * energy.back());
  return static_cast<double>(edge - energy.begin()) / (2 * duration);
}

}  // namespace

Signal ricker_signal(double frequency, double delay) {
  return {[=](double t) {
            const double a = pi * frequency * (t - delay);
            return (1 - 2 * a * a) * std::exp(-a * a);
          },
          2.5 * frequency};
}

Signal gaussian_signal(double width, double delay) {
  return {[=](double t) { return std::exp(-std::pow((t - delay) / width, 2) / 2); }, gaussian_top(width)};
}

Signal step_signal(double width, double delay) {
  return {[=](double t) { return std::erfc((delay - t) / (std::numbers::sqrt2 * width)) / 2; },
          gaussian_top(width)};
}

Signal burst_signal(double frequency, double cycles) {
  return {[=](double t) {
            if (t < 0 || t > cycles / frequency) return 0.0;
            return std::sin(2 * pi * frequency * t) * std::pow(std::sin(pi * frequency * t / cycles), 2);
          },
          frequency * (1 + 2 / cycles)};
}

Signal expression_signal(const Expression& expression) {
  return {std::bind_front(expression, Point{}), std::nullopt};
}

Signal sampled_signal(std::vector<double> times, std::vector<double> values) {
  const auto table = std::make_shared<const std::array<std::vector<double>, 2>>(
      std::array{std::move(times), std::move(values)});
  return {[table](double t) { return interpolate((*table)[0], (*table)[1], t); }, std::nullopt};
}

SignalSurvey survey(const Signal& signal, double end, std::size_t steps, const std::string& key) {
  if (signal.top_frequency) return {1, *signal.top_frequency};
  std::vector<double> samples(std::bit_ceil(std::clamp<std::size_t>(4 * steps, 1024, 1 << 20)));
  SignalSurvey found;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double t = end * (static_cast<double>(i) + 0.5) / static_cast<double>(samples.size());
    samples[i] = signal.at(t);
    if (!std::isfinite(samples[i]))
      refuse(key, "the signal is {} at t = {:.6g} s. It must be finite throughout the run.", samples[i], t);
    found.peak = std::max(found.peak, std::abs(samples[i]));
  }
  found.top_frequency = spectral_edge(std::move(samples), end);
  return found;
}

}  // namespace dgwave
