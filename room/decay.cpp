#include "room/decay.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

namespace dgwave::room {
namespace {

constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

/// Duration x bandwidth. In less, a fall cannot be told from a beat.
constexpr double fewest_beats = 6;

/// Bandwidth x decay time, above which a filter leaves the decay as it is: run forwards, and backwards.
constexpr double least_forward_product = 16, least_backward_product = 4;

/// Squared, after a causal Butterworth band-pass with three pairs of poles.
Vector energy_in(const Band& band, Vector values, double rate) {
  const double lower = std::tan(std::numbers::pi * band.lower / rate);
  const double upper = std::tan(std::numbers::pi * band.upper / rate);

  for (int pair = -1; pair <= 1; ++pair) {
    const Complex half = -std::polar((upper - lower) / 2, pair * std::numbers::pi / 3);
    const Complex analogue = half + Complex(0, 1) * std::sqrt(lower * upper - half * half);
    const Complex pole = (1.0 + analogue) / (1.0 - analogue);
    const double gain = (1 - std::norm(pole)) / 2;
    double last = 0;
    double before = 0;
    for (double& value : values) {
      const double now = value + 2 * pole.real() * last - std::norm(pole) * before;
      value = gain * (now - before);
      before = std::exchange(last, now);
    }
  }
  for (double& value : values) value *= value;
  return values;
}

/// What would have come after the end, had it gone on falling as it did from the second of these equal parts
/// to the last. A floor of rounding does not fall, but is too faint to count.
double energy_cut_off(std::span<const double> energy, std::size_t parts) {
  const std::size_t length = energy.size() / parts;
  const auto sum = [](std::span<const double> part) {
    return std::accumulate(part.begin(), part.end(), 0.0);
  };
  const double last = sum(energy.last(length));
  const double ratio =
      std::pow(last / sum(energy.subspan(length, length)), 1 / static_cast<double>(parts - 2));
  return last * (ratio < 0.9 ? ratio / (1 - ratio) : 9);
}

/// The time for 60 dB, at the slope that fits the curve between two levels.
double decay_time(std::span<const double> curve, double rate, double from, double to) {
  const auto reaching = [&](double level) {
    return std::find_if(curve.begin(), curve.end(), [&](double each) { return each <= level; });
  };
  const std::span<const double> part(reaching(from), reaching(to));
  const auto count = static_cast<double>(part.size());
  double moment = 0;
  for (std::size_t i = 0; i < part.size(); ++i)
    moment += (static_cast<double>(i) - (count - 1) / 2) * part[i];
  return moment < 0 ? -60 * count * (count * count - 1) / (12 * moment * rate) : 0;
}

/// As with noise, what is unknown must lie 10 dB below the last level used.
bool reaches(const Decay& decay, double level) { return -decay.range <= level - 10; }

/// Where it first comes within 20 dB of its peak. `ratio` is that of its values there.
std::size_t onset_of(std::span<const double> values, double ratio) {
  double peak = 0;
  for (const double value : values) peak = std::max(peak, std::abs(value));
  return std::ranges::find_if(values, [&](double value) { return std::abs(value) > ratio * peak; }) -
         values.begin();
}

/// The decay times, from a band's energy.
Decay times_from(const Band& band, Vector energy, double rate) {
  Decay decay{std::move(energy)};
  Vector& curve = decay.curve;
  decay.figures.fill(no_figure);
  const std::span<double> heard = std::span(curve).subspan(onset_of(curve, 0.01));
  if (heard.size() < 10) {
    std::fill(curve.begin(), curve.end(), 0);
    return decay;
  }
  const double cut_off = energy_cut_off(heard, 5);
  // Modes beat, and the end may fall in a lull. So the range is the least that several estimates give.
  const double most_cut_off = std::max({cut_off, energy_cut_off(heard, 3), energy_cut_off(heard, 10)});
  std::inclusive_scan(heard.rbegin(), heard.rend(), heard.rbegin(), std::plus(), cut_off);
  const double total = heard.front();
  std::fill(curve.data(), heard.data(), total);
  for (double& level : curve) level = 10 * std::log10(std::max(level / total, 1e-30));
  if (static_cast<double>(heard.size()) / rate * (band.upper - band.lower) >= fewest_beats)
    decay.range = -10 * std::log10(std::clamp(most_cut_off / total, 1e-30, 1.0));
  if (reaches(decay, -10)) decay.figures[edt] = decay_time(heard, rate, 0, -10);
  if (reaches(decay, -25)) decay.figures[t20] = decay_time(heard, rate, -5, -25);
  if (reaches(decay, -35)) decay.figures[t30] = decay_time(heard, rate, -5, -35);
  return decay;
}

/// With `rings_out`, also what the filter gives after the part has ended.
double total_energy(const Band& band, std::span<const double> part, double rate, bool rings_out) {
  Vector values(part.begin(), part.end());
  values.resize(part.size() + (rings_out ? std::lround(12 * rate / (band.upper - band.lower)) : 0));
  const Vector energy = energy_in(band, std::move(values), rate);
  return std::accumulate(energy.begin(), energy.end(), 0.0);
}

/// The first moment of the band's energy, in samples.
double mean_arrival(const Band& band, Vector values, double rate) {
  values.resize(values.size() + std::lround(12 * rate / (band.upper - band.lower)));
  const Vector energy = energy_in(band, std::move(values), rate);
  double moment = 0;
  for (std::size_t i = 0; i < energy.size(); ++i) moment += static_cast<double>(i) * energy[i];
  return moment / std::accumulate(energy.begin(), energy.end(), 0.0);
}

/// A band-limited pulse rings before it comes, in lobes that grow. So this is the first lobe that is larger
/// than the next, and not far below the one after that.
std::size_t direct_peak(std::span<const double> response) {
  const auto next_extreme = [&](std::size_t i) {
    while (++i + 1 < response.size() &&
           (response[i] - response[i - 1]) * (response[i + 1] - response[i]) > 0) {
    }
    return std::min(i, response.size() - 1);
  };
  const auto height = [&](std::size_t i) { return std::abs(response[i]); };
  std::size_t peak = next_extreme(std::max<std::size_t>(onset_of(response, 0.1), 1) - 1);
  while (height(peak) < std::max(height(next_extreme(peak)), 0.18 * height(next_extreme(next_extreme(peak)))))
    peak = next_extreme(peak);
  return peak;
}

/// From the direct sound's peak, less the filter's own delay. What comes after the end is taken to go on
/// falling as the whole has.
double centre_time(const Band& band, std::span<const double> response, double rate, const Decay& decay) {
  const std::size_t direct = direct_peak(response);
  const double heard = mean_arrival(band, {response.begin(), response.end()}, rate) -
                       mean_arrival(band, {1}, rate) - static_cast<double>(direct);
  const double missed = std::pow(10, decay.curve.back() / 10),
               length = static_cast<double>(response.size() - direct);
  return std::max(0.0, std::lerp(heard, length * (1 - 1 / std::log(missed)), missed)) / rate;
}

/// The band's energy before a time from the onset, over that after it. The response is split first, so that
/// the filter's delay moves nothing from the one to the other.
double early_over_late(const Band& band, std::span<const double> response, double rate, double time,
                       const Decay& decay) {
  const std::size_t split = onset_of(response, 0.1) + std::lround(time * rate);
  if (split >= response.size() || decay.range == 0) return no_figure;
  const double early = total_energy(band, response.first(split), rate, true);
  const double cut_off = total_energy(band, response, rate, false) * std::pow(10, decay.curve.back() / 10);
  const double late = total_energy(band, response.subspan(split), rate, false) + cut_off;
  return reaches(decay, 10 * std::log10(late / (early + late))) ? early / late : no_figure;
}

}  // namespace

std::vector<Band> bands_up_to(double top, int bands_an_octave) {
  constexpr std::array nominal{10.0, 12.5, 16.0, 20.0, 25.0, 31.5, 40.0, 50.0, 63.0, 80.0};
  const double half = std::pow(10, 0.15 / bands_an_octave);
  std::vector<Band> bands;
  for (int number = bands_an_octave == 1 ? 18 : 17;; number += 3 / bands_an_octave) {
    const double centre = std::pow(10, number / 10.0);
    const int decade = number / 10 - 1;
    // So that 700 Hz takes in the octave of 500 Hz, which ends at 708.
    if (centre * half > 1.02 * top) return bands;
    bands.push_back({nominal[number % 10] * std::pow(10, decade), centre / half, centre * half});
  }
}

double decay_range(const Band& band, std::span<const double> response, double rate) {
  return times_from(band, energy_in(band, {response.begin(), response.end()}, rate), rate).range;
}

double lateral_fraction_in(const Band& band, std::span<const double> response,
                           std::span<const double> lateral, double rate) {
  const std::size_t onset = onset_of(response, 0.1), end = onset + std::lround(0.08 * rate);
  if (end >= response.size()) return no_figure;
  return total_energy(band, lateral.first(end).subspan(onset + std::lround(0.005 * rate)), rate, true) /
         total_energy(band, response.first(end), rate, true);
}

Decay decay_in(const Band& band, std::span<const double> response, double rate, int dim) {
  Decay decay = times_from(band, energy_in(band, {response.begin(), response.end()}, rate), rate);
  decay.figures[c80] = 10 * std::log10(early_over_late(band, response, rate, 0.08, decay));
  const double first_50 = early_over_late(band, response, rate, 0.05, decay);
  decay.figures[d50] = 1 / (1 + 1 / first_50);
  decay.figures[c50] = 10 * std::log10(first_50);
  if (reaches(decay, -10)) decay.figures[ts] = centre_time(band, response, rate, decay);
  if (reaches(decay, -5)) {
    const double all =
        total_energy(band, response, rate, false) / (1 - std::pow(10, decay.curve.back() / 10));
    // Relative to the free field at 10 m.
    decay.figures[strength] =
        10 * std::log10(all / total_energy(band, Vector{1}, rate, true)) + 10 * (dim - 1);
  }
  decay.ends_too_soon = std::ranges::any_of(std::span(decay.figures).first(lateral_fraction),
                                            [](double figure) { return std::isnan(figure); });
  const double width = band.upper - band.lower;
  std::optional<Decay> backward;
  for (const Figure time : {edt, t20, t30}) {
    if (!(width * decay.figures[time] <= least_forward_product)) continue;
    if (!backward) {
      Vector energy = energy_in(band, {response.rbegin(), response.rend()}, rate);
      std::ranges::reverse(energy);
      backward = times_from(band, std::move(energy), rate);
    }
    // Run backwards, the filter smears the start, which the early decay time is all about.
    const bool sound = time != edt && width * backward->figures[time] > least_backward_product;
    decay.figures[time] = sound ? backward->figures[time] : no_figure;
    decay.dies_too_fast = decay.dies_too_fast || !sound;
  }
  return decay;
}

}  // namespace dgwave::room
