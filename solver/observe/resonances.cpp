#include "solver/observe/resonances.hpp"

#include <numbers>

#include "fitting/harmonic_inversion.hpp"
#include "solver/observe/energy_decay.hpp"

namespace dgwave {
namespace {

const char* const resonances_key = "output.resonances";
/// Of a signal's peak. What follows is too weak to disturb the fit.
constexpr double ended_share = 1e-5;

/// Whether the samples from the sources' end on are enough.
bool suffices(const Interval& band, double seconds, double interval) {
  return seconds * band.last > 3 && seconds > fitting::least_inversion_samples * interval;
}

}  // namespace

void vet_resonances(const Space& space, const Sources& sources, const Schedule& schedule) {
  const Model& model = space.model;
  const Interval band = model.resonances.value();
  if (model.receivers.empty())
    refuse(resonances_key, "they are found in the receivers' traces, and the case has no `receivers`.");
  if (schedule.end * band.last < 3)
    refuse("output.resonances.to",
           "the run lasts only {:.2g} periods of {:.4g} Hz. Check the unit, or lengthen it.",
           schedule.end * band.last, band.last);
  const double interval = model.receiver_rate ? 1 / *model.receiver_rate : schedule.step();
  if (band.last * interval > 0.25)
    refuse(model.receiver_rate ? "output.receivers.rate" : "output.resonances.to",
           "resonances up to {:.4g} Hz need four samples a period, and the traces have {:.4g} a second.",
           band.last, 1 / interval);
  if (const double start = quiet_time(sources, schedule, ended_share);
      !suffices(band, schedule.end - start, interval))
    refuse("time.end",
           "resonances are found in what rings on after the sources, and those emit until {:.3g} s. Lengthen "
           "the run by tens of periods, or shorten the signals.",
           start);
}

Resonances::Resonances(const Space& space, const Sources& sources, const Schedule& schedule)
    : space_(space),
      start_(quiet_time(sources, schedule, ended_share)),
      components_(std::ranges::count(space.traits.fields, space.traits.fields[0].array, &Field::array)),
      values_(space.model.receivers.size() * components_) {}

void Resonances::record(const Traces& traces) {
  const std::size_t receivers = space_.model.receivers.size();
  for (std::size_t row = 0; row < traces.times.size(); ++row) {
    if (traces.times[row] < start_) continue;
    times_.push_back(traces.times[row]);
    const std::size_t columns = traces.values.size() / traces.times.size() / receivers;
    for (std::size_t i = 0; i < values_.size(); ++i)
      values_[i].push_back(traces.values[(row * receivers + i / components_) * columns + i % components_]);
  }
}

std::vector<Resonance> Resonances::find(std::vector<Warning>& warnings) const {
  const Model& model = space_.model;
  const Interval band = model.resonances.value();
  const double seconds = times_.size() < 2 ? 0 : times_.back() - times_.front(),
               interval = seconds / static_cast<double>(times_.size() - 1);
  if (seconds == 0 || !suffices(band, seconds, interval)) {
    warnings.push_back(
        {"time.decay", "the waves left too soon after the sources ended to show any resonance."});
    return {};
  }
  std::vector<fitting::Inversion> found(model.receivers.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t receiver = 0; receiver < found.size(); ++receiver) {
    fitting::Rows even(components_, fitting::Vector(times_.size()));
    for (std::size_t i = 0; i < components_; ++i) {
      // A resumed run may have changed its step.
      const Signal trace = sampled_signal(times_, values_[receiver * components_ + i]);
      for (std::size_t k = 0; k < times_.size(); ++k)
        even[i][k] = trace.at(std::min(times_.front() + static_cast<double>(k) * interval, times_.back()));
    }
    found[receiver] = fitting::harmonic_inversion(even, band.first * interval, band.last * interval,
                                                  model.precision == Precision::f32 ? 2e-6 : 2e-7);
  }
  std::vector<Resonance> all;
  for (std::size_t receiver = 0; receiver < found.size(); ++receiver) {
    for (const auto& [frequency, decay, amplitude] : found[receiver].harmonics)
      all.push_back({receiver, frequency / interval,
                     decay > 0 ? std::numbers::pi * frequency / decay : HUGE_VAL, amplitude});
  }
  if (const auto crowded = std::ranges::find_if(found, &fitting::Inversion::is_crowded);
      crowded != found.end())
    warnings.push_back(
        {resonances_key,
         fmt::format("at receiver '{}', some or all lie too close together for a run of this length, and "
                     "are left out. Lengthen it.",
                     model.receivers[crowded - found.begin()].name)});
  if (all.empty() && warnings.empty())
    warnings.push_back(
        {resonances_key, "none was found in this band. Widen it, move a receiver, or run for longer."});
  return all;
}

}  // namespace dgwave
