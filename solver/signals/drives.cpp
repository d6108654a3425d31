#include "solver/signals/drives.hpp"

#include <utility>

#include "solver/signals/low_pass.hpp"

namespace dgwave {
namespace {

/// A tone far above the band may be too weak to widen it, and yet be more than `error` of what is radiated.
void take_in_weak_tones(SignalAnalysis& analysis, double error) {
  std::vector<SpectralLine> lines = analysis.narrow_lines;
  std::ranges::sort(lines, std::greater(), &SpectralLine::frequency);
  double left = 0;
  for (const auto& [frequency, energy] : lines) left += error * error * frequency * energy;
  for (const auto& [frequency, energy] : lines) {
    if (frequency < 1.5 * analysis.top_frequency) return;
    left -= frequency * energy;
    if (left >= 0) continue;
    analysis.top_frequency = frequency;
    return;
  }
}

}  // namespace

void Drive::switch_on_at_zero() {
  analysis.endless = false;
  signal.at = [at = std::move(signal.at), first = std::min(0.0, analysis.window.first)](double time) {
    return time > first ? at(time) : 0;
  };
}

std::vector<Drive> drives_of(const Model& model) {
  std::vector<Drive> drives;
  const auto add = [&](const std::string& key, const Signal& signal, bool is_wave) -> Drive& {
    Drive& drive = drives.emplace_back(Drive{key, signal, analyse(signal, model.end, key + ".signal")});
    drive.signal_key = key + ".signal";
    if (!signal.window && !(is_wave && drive.analysis.endless)) drive.switch_on_at_zero();
    if (model.accuracy && !model.accuracy->max_frequency && !model.room)
      take_in_weak_tones(drive.analysis, model.accuracy->error.value());
    return drive;
  };
  for (const Source& source : model.sources) {
    Drive& drive = add(source.key, source.signal, source.wave.has_value());
    drive.is_rate = source.is_moment;
    if (source.is_from_file) drive.signal_key = source.key + ".file";
    drive.least_delay = source.extent ? 0 : HUGE_VAL;
    for (const Emitter& emitter : source.emitters)
      drive.least_delay =
          std::min(drive.least_delay, emitter.delay - (emitter.rate ? emitter.rate->interval : 0));
  }
  for (const Wall& wall : model.walls) {
    if (wall.signal) add("boundaries." + wall.group, *wall.signal, false);
  }
  for (Index port = 0; port < model.ports.size() && !model.port_frequencies.empty(); ++port)
    add(model.ports[port].key, band_signal(band_of_ports(model, drives)), false).port = port;
  return drives;
}

Interval band_of_ports(const Model& model, const std::vector<Drive>& drives) {
  if (model.port_frequencies.empty()) return {0.1 * highest_frequency(drives), highest_frequency(drives)};
  const auto [low, high] = std::ranges::minmax(model.monitored_frequencies());
  return {low, high};
}

double highest_frequency(const std::vector<Drive>& drives) {
  double highest = 0;
  for (const Drive& drive : drives) highest = std::max(highest, drive.analysis.top_frequency);
  return highest;
}

void fit_to_step(std::vector<Drive>& drives, double step) {
  // The steps before t = 0 change its last bits, and a resumed run must filter alike.
  step = static_cast<float>(step);
  for (Drive& drive : drives) {
    SignalAnalysis& analysis = drive.analysis;
    // A step's five samples follow up to a cycle, and the mesh carries far less.
    drive.is_rough = analysis.faint_frequency * step > low_pass_edge;
    if (analysis.faint_frequency * step < 1 && analysis.top_frequency * step < 0.6) continue;
    drive.is_rough = false;
    drive.signal = low_passed(std::move(drive.signal), analysis, step);
    const double onset =
        std::exchange(analysis.onset, (std::floor(analysis.onset / step) - low_pass_reach) * step);
    while (analysis.onset < onset &&
           std::abs(drive.signal.at(analysis.onset + step / 4)) < 1e-6 * analysis.peak)
      analysis.onset += step / 4;
  }
}

double earliest_start(const std::vector<Drive>& drives) {
  double start = 0;
  for (const Drive& drive : drives) start = std::min(start, drive.analysis.onset + drive.least_delay);
  return start;
}

}  // namespace dgwave
