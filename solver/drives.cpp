#include "solver/drives.hpp"

#include "solver/low_pass.hpp"

namespace dgwave {

void Drive::switch_on_at_zero() {
  survey.endless = false;
  signal.at = [at = std::move(signal.at), first = std::min(0.0, survey.window.first)](double time) {
    return time > first ? at(time) : 0;
  };
}

std::vector<Drive> drives_of(const Model& model) {
  std::vector<Drive> drives;
  const auto add = [&](const std::string& key, const Signal& signal, bool is_wave) -> Drive& {
    Drive& drive = drives.emplace_back(Drive{key, signal, survey(signal, model.end, key + ".signal")});
    if (!signal.window && !(is_wave && drive.survey.endless)) drive.switch_on_at_zero();
    return drive;
  };
  for (const Source& source : model.sources) {
    Drive& drive = add(source.key, source.signal, source.wave.has_value());
    drive.is_rate = source.is_moment;
    drive.least_delay = HUGE_VAL;
    for (const Emitter& emitter : source.emitters)
      drive.least_delay = std::min(drive.least_delay, emitter.delay);
  }
  for (const Wall& wall : model.walls) {
    if (wall.signal) add("boundaries." + wall.group, *wall.signal, false);
  }
  return drives;
}

double highest_frequency(const std::vector<Drive>& drives) {
  double highest = 0;
  for (const Drive& drive : drives) highest = std::max(highest, drive.survey.top_frequency);
  return highest;
}

void fit_to_step(std::vector<Drive>& drives, double step) {
  for (Drive& drive : drives) {
    SignalSurvey& survey = drive.survey;
    // A step's five samples follow up to a cycle, and the mesh carries far less.
    drive.is_rough = survey.faint_frequency * step > low_pass_edge;
    if (survey.faint_frequency * step < 1 && survey.top_frequency * step < 0.6) continue;
    drive.is_rough = false;
    drive.signal = low_passed(std::move(drive.signal), survey, step);
    const double onset =
        std::exchange(survey.onset, (std::floor(survey.onset / step) - low_pass_reach) * step);
    while (survey.onset < onset && std::abs(drive.signal.at(survey.onset + step / 4)) < 1e-6 * survey.peak)
      survey.onset += step / 4;
  }
}

double earliest_start(const std::vector<Drive>& drives) {
  double start = 0;
  for (const Drive& drive : drives) start = std::min(start, drive.survey.onset + drive.least_delay);
  return start;
}

}  // namespace dgwave
