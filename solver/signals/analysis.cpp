#include "solver/signals/analysis.hpp"

#include <complex>
#include <numeric>
#include <unsupported/Eigen/FFT>

#include "core/error.hpp"
#include "core/lists.hpp"

namespace dgwave {
namespace {

/// As a part of the peak.
constexpr double silence = 1e-6;
/// A signal that goes on is followed this far past the run's end, and faded out there.
constexpr double overrun = 4.0 / 3;

/// The signal, checked. Past the run's end it may be anything, and is then taken for zero.
struct CheckedSignal {
  const Signal& signal;
  double end;
  const std::string& key;

  double operator()(double time) const {
    const double value = signal.at(time);
    if (std::isfinite(value)) return value;
    if (time > end || time <= 0) return 0;
    refuse(key, "the signal is {} at t = {:.6g} s. It must be finite throughout the run.", value, time);
  }
};

/// Evenly spaced up to `last`, and ever closer towards zero, where a short pulse in a long run lies.
std::vector<double> search_times(double last, std::size_t count) {
  std::vector<double> times;
  const double interval = last / static_cast<double>(count);
  double time = 1e-9 * interval;
  while (time < last) {
    times.push_back(time);
    time += std::min(interval, time / 64);
  }
  return times;
}

/// Where an expression changes from t = 0 on, and its largest magnitude there.
std::pair<Interval, double> search_forwards(const CheckedSignal& at) {
  Interval window{0, overrun * at.end};
  double peak = 0;
  for (const std::size_t count : {1 << 15, 1 << 21}) {
    const std::vector<double> times = search_times(window.last, count);
    std::vector<double> values(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) {
      values[i] = at(times[i]);
      if (times[i] <= at.end) peak = std::max(peak, std::abs(values[i]));
    }
    if (peak == 0) continue;
    std::size_t first = 0, last = times.size() - 1;
    while (std::abs(values[first]) <= 1e-3 * silence * peak) ++first;
    while (last > first && std::abs(values[last] - values.back()) <= 1e-3 * silence * peak) --last;
    // A little more, so that the fade of the spectrum's samples takes nothing.
    const double start = first > 0 ? times[first - 1] : 0, stop = times[std::min(last + 1, times.size() - 1)];
    return {{start, last == 0 ? window.last : std::min(window.last, stop + (stop - start) / 8)}, peak};
  }
  return {{0, 0}, 0};
}

/// When an expression began, if that was within `reach` before t = 0; nothing if it was not silent by then.
/// One that rises smoothly from rest at t = 0 is taken to begin there.
std::optional<double> search_backwards(const Signal& signal, double reach, double peak) {
  const std::vector<double> times = search_times(reach, 1 << 13);
  for (const double time : times) peak = std::max(peak, std::abs(signal.at(-time)));
  const auto is_silent = [&](double time) { return std::abs(signal.at(-time)) <= silence * peak; };
  const auto heard = std::find_if_not(times.rbegin(), times.rend(), is_silent);
  if (peak == HUGE_VAL || (heard != times.rend() && *heard > reach / 2)) return std::nullopt;
  if (heard == times.rend()) return 0.0;
  const double near = *std::find_if_not(times.begin(), times.end(), is_silent);
  const bool at_rest =
      std::abs(signal.at(0)) < 1e-3 * silence * peak && signal.at(near) / signal.at(-near) > 0.3;
  return at_rest ? 0 : -1.25 * *heard;
}

/// Where an expression changes, as far as a run can tell.
void find_window(const CheckedSignal& at, SignalAnalysis& found) {
  const auto [window, peak] = search_forwards(at);
  const double farthest = 4 * overrun * at.end;
  std::optional<double> beginning;
  for (double reach = peak > 0 ? 4 * window.last : farthest; !beginning && reach < 4 * farthest; reach *= 4)
    beginning = search_backwards(at.signal, std::min(reach, farthest), peak);
  found.endless = !beginning && peak > 0;
  found.window = {beginning.value_or(0) < 0 ? *beginning : window.first, window.last};
}

std::vector<double> samples_in(const CheckedSignal& at, const Interval& window, std::size_t count) {
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i)
    samples[i] =
        at(window.first + window.length() * (static_cast<double>(i) + 0.5) / static_cast<double>(count));
  return samples;
}

double largest_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double most, double value) { return std::max(most, std::abs(value)); });
}

/// The part of the intervals in which the samples do not tell the signal's value.
double share_missed(const CheckedSignal& at, const Interval& window, const std::vector<double>& samples) {
  constexpr double part = 0.381966;  // no tone that is aliased agrees there
  const double tolerance = 1e-4 * largest_of(samples);
  const auto count = static_cast<double>(samples.size());
  double missed = 0;
  for (std::size_t i = 0; i + 6 <= samples.size(); ++i) {
    const double time = window.first + window.length() * (static_cast<double>(i) + 2.5 + part) / count;
    if (std::abs(quintic_between(&samples[i], part) - at(time)) > tolerance) ++missed;
  }
  return missed / count;
}

/// Magnitudes, in bins of a quarter of 1 / the samples' duration.
std::vector<double> magnitudes_of(std::vector<double> samples) {
  samples.resize(4 * samples.size());
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double> transform;
  transform.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  transform.fwd(spectrum, samples);
  return transformed(spectrum, [](std::complex<double> value) { return std::abs(value); });
}

/// The place, in bins, where a spectrum last falls through that part of its peak.
double last_above(const std::vector<double>& magnitudes, double part) {
  const double level = part * largest_of(magnitudes);
  std::size_t bin = magnitudes.size() - 1;
  while (bin > 0 && magnitudes[bin] <= level) --bin;
  if (level == 0 || bin + 1 == magnitudes.size()) return static_cast<double>(bin);
  return static_cast<double>(bin) + (magnitudes[bin] - level) / (magnitudes[bin] - magnitudes[bin + 1]);
}

/// The bin below which 99% of the energy lies.
double energy_edge(std::vector<double> magnitudes) {
  for (double& magnitude : magnitudes) magnitude *= magnitude;
  std::partial_sum(magnitudes.begin(), magnitudes.end(), magnitudes.begin());
  return static_cast<double>(std::ranges::lower_bound(magnitudes, 0.99 * magnitudes.back()) -
                             magnitudes.begin());
}

/// The run's end cuts a signal off, which is no part of its band.
void fade_out(std::vector<double>& samples) {
  const std::size_t fade = samples.size() / 4;
  for (std::size_t i = 0; i < fade; ++i)
    samples[samples.size() - 1 - i] *=
        std::erfc(3.5 - 7 * static_cast<double>(i) / static_cast<double>(fade)) / 2;
}

/// The samples are over `duration`, after which the signal stays at `rest`, if it is known to.
void find_band(std::vector<double> samples, double duration, std::optional<double> rest,
               SignalAnalysis& found) {
  const double bin = 1 / (4 * duration);
  const bool steps = rest && std::abs(*rest) > 1e-3 * found.peak;
  if (rest) samples.back() = *rest;
  std::vector<double> slopes(samples.size());
  std::adjacent_difference(samples.begin(), samples.end(), slopes.begin());
  if (!rest) {
    fade_out(samples);
    fade_out(slopes);
  }
  const std::vector<double> own = magnitudes_of(std::move(samples)),
                            sloped = magnitudes_of(std::move(slopes));
  // The mean of a plateau dwarfs the edges that make its waves.
  const bool plateau = own[0] > 0.9 * largest_of(own) && energy_edge(sloped) > 2 * last_above(own, 0.03);
  const std::vector<double>& telling = steps || plateau ? sloped : own;
  const double top = last_above(telling, 0.03), faint = last_above(telling, 1e-3);
  found.top_frequency = top * bin;
  found.faint_frequency = 2 * faint > static_cast<double>(telling.size()) ? HUGE_VAL : faint * bin;
  const auto lines_to = [&](double end, std::size_t narrowness) {
    std::vector<SpectralLine> lines;
    for (std::size_t first = 1, last = 2; static_cast<double>(first) <= end;
         first = last, last += (2 * last + narrowness - 1) / narrowness) {
      SpectralLine line{0, 0};
      for (std::size_t i = first; i < last && static_cast<double>(i) <= end; ++i) {
        const double energy = std::pow(sloped[i] / static_cast<double>(i) / found.peak, 2);
        line.frequency += energy * static_cast<double>(i) * bin;
        line.energy += energy;
      }
      if (line.energy > 0) lines.push_back({line.frequency / line.energy, line.energy});
    }
    return lines;
  };
  found.lines = lines_to(top, 5);
  found.narrow_lines = lines_to(std::min(16 * top, static_cast<double>(sloped.size() - 1)), 50);
}

/// Samples that tell the signal's values in `seen`. Jumps are never resolved, so their count has a limit; if
/// there are too many periods for that, `seen` is shortened at its end, or with `keep_end` at its start.
std::vector<double> resolving_samples(const CheckedSignal& at, Interval& seen, bool keep_end) {
  constexpr std::size_t most_samples = 1 << 17;
  const double shortest = 1e-6 * seen.length(), spacing = at.signal.spacing;
  for (std::size_t count = 1 << 9;; count = std::min(4 * count, most_samples)) {
    std::vector<double> samples = samples_in(at, seen, count);
    const bool all_seen = seen.length() / static_cast<double>(count) <= spacing / 2;
    const double missed = all_seen ? 0 : share_missed(at, seen, samples);
    if (count < most_samples ? missed == 0 && (all_seen || spacing == 0)
                             : missed < 0.1 || seen.length() < shortest)
      return samples;
    if (count < most_samples) continue;
    const double length = seen.length() / 8;
    seen = keep_end ? Interval{seen.last - length, seen.last} : Interval{seen.first, seen.first + length};
  }
}

/// A long signal, such as a sweep, may be louder or higher later on than in the `length` that was surveyed.
void add_later_parts(const CheckedSignal& at, double length, SignalAnalysis& found) {
  constexpr int parts = 8;
  const double first = found.window.first + length, last = std::min(found.window.last, at.end);
  for (int part = 1; part <= parts && first < last; ++part) {
    const double stop = std::lerp(first, last, 1.0 * part / parts);
    Interval seen{stop - length, stop};
    std::vector<double> samples = resolving_samples(at, seen, true);
    SignalAnalysis later{.peak = largest_of(samples)};
    if (later.peak <= 0.03 * found.peak) continue;
    found.interval = std::min(found.interval, seen.length() / static_cast<double>(samples.size()));
    std::ranges::reverse(samples);
    fade_out(samples);
    std::ranges::reverse(samples);
    find_band(std::move(samples), seen.length(), std::nullopt, later);
    found.peak = std::max(found.peak, later.peak);
    found.narrow_lines.insert(found.narrow_lines.end(), later.narrow_lines.begin(), later.narrow_lines.end());
    found.top_frequency = std::max(found.top_frequency, later.top_frequency);
    std::ranges::copy_if(later.lines, std::back_inserter(found.lines), [&](const SpectralLine& line) {
      return found.lines.empty() || line.frequency > 1.2 * found.lines.back().frequency;
    });
  }
}

bool ends_on_a_level(const CheckedSignal& at, double peak) {
  // At uneven times, so that no tone has one phase at all of them.
  for (int i = 0; i < 64; ++i) {
    if (at(at.end * (1 - 0.3 * std::sqrt(i / 64.0))) * at(at.end) <= 0.25 * peak * peak) return false;
  }
  return true;
}

}  // namespace

SignalAnalysis analyse(const Signal& signal, double end, const std::string& key) {
  const CheckedSignal at{signal, end, key};
  SignalAnalysis found;
  if (signal.window) {
    found.window = *signal.window;
    // A built-in shape is taken whole, however little of it the run hears.
    if (!signal.top_frequency && found.window.last >= end)
      found.window.last = std::min(signal.settled, overrun * end);
  } else {
    find_window(at, found);
  }
  if (!(found.window.length() > 0)) return found;

  Interval seen = found.window;
  std::vector<double> samples = resolving_samples(at, seen, false);
  found.interval = seen.length() / static_cast<double>(samples.size());
  found.peak = signal.top_frequency ? 1 : largest_of(samples);
  if (found.peak == 0) return found;
  const auto heard =
      std::ranges::find_if(samples, [&](double s) { return std::abs(s) > silence * found.peak; });
  found.onset = seen.first + found.interval * static_cast<double>(heard - samples.begin());
  const bool whole = seen.last == found.window.last;
  const bool ends = whole && (signal.top_frequency || seen.last < overrun * end);
  // A file drops to zero where it ends, which counts only within the run.
  const double rest = at(seen.last < end ? seen.last + found.interval : seen.last);
  find_band(std::move(samples), seen.length(), ends ? std::optional(rest) : std::nullopt, found);
  if (!whole && !signal.top_frequency) add_later_parts(at, seen.length(), found);
  if (!whole || (signal.spacing > 0 && found.interval > signal.spacing)) found.faint_frequency = HUGE_VAL;
  found.top_frequency = signal.top_frequency.value_or(found.top_frequency);
  found.ends_on_a_level = ends_on_a_level(at, found.peak);
  return found;
}

}  // namespace dgwave
