#include "solver/shot_run.hpp"

#include "solver/observe/energy_decay.hpp"

namespace dgwave {
namespace {

class ShotListener final : public RunListener {
 public:
  ShotListener(const Simulation& simulation, const Sources& sources, const Observers& observers,
               Backend& backend, std::size_t steps, const ShotRunner::Watcher& watch)
      : space_(simulation.space),
        schedule_(simulation.time.schedule),
        watch_(watch),
        steps_(steps),
        loop_(simulation, sources, observers, backend, *this) {
    if (space_.model.room) responses_.emplace(space_, sources, schedule_);
    if (space_.model.decay && !space_.model.room)
      decay_.emplace(space_, simulation.assembly.ports, sources, schedule_);
  }

  bool run() {
    loop_.run(true);
    if (loop_.completed() && steps_ > 0 && loop_.step() > steps_)
      refuse("time.decay",
             "the waves take {:.3g} s to decay, but all shots are as long as the leading one, which took "
             "{:.3g} s. "
             "Give a `time.end` of at least the former in the place of this key.",
             1.005 * schedule_.time(loop_.step()), schedule_.time(steps_));
    return loop_.completed();
  }

  ShotResult take_traces(std::size_t shot) {
    result_.shot = shot;
    result_.steps = loop_.step();
    const std::vector<Field> fields = space_.recorded_fields();
    const std::size_t receivers = space_.model.receivers.size(), samples = result_.times.size();
    for (std::size_t field = 0; field < fields.size(); ++field) {
      std::vector<double>& traces =
          result_.traces.emplace_back(space_.model.traces.takes(fields[field]) ? receivers * samples : 0);
      for (std::size_t i = 0; i < traces.size(); ++i)
        traces[i % receivers * samples + i / receivers] = values_[i * fields.size() + field];
    }
    if (decay_ && loop_.step() == schedule_.steps)
      result_.warnings = decay_->advise(schedule_.time(loop_.step()));
    return std::move(result_);
  }

  [[nodiscard]] const std::optional<Responses>& responses() const { return responses_; }

 private:
  void record(Recording recording) override {
    const auto extend = [](std::vector<double>& to, const std::vector<double>& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    extend(result_.times, recording.traces.times);
    extend(values_, recording.traces.values);
    extend(result_.energy_times, recording.energy_times);
    extend(result_.energies, recording.energies);
    if (responses_) responses_->record(recording.early_traces);
    if (responses_) responses_->record(recording.traces);
    if (decay_) decay_->record(recording.energy_times, recording.energies, recording.ports);
  }
  bool proceed(std::size_t step) override {
    const double seconds = loop_.stepping_seconds();
    return watch_(step - std::exchange(watched_step_, step),
                  seconds - std::exchange(watched_seconds_, seconds));
  }
  bool has_heard_enough(std::size_t times_asked) override {
    // One that is far from it at the others' length runs on, to learn what it needs.
    if (loop_.step() < steps_) return false;
    if (loop_.step() == steps_ && has_nearly_decayed()) return true;
    return decay_ ? decay_->is_reached(schedule_.time(loop_.step()), times_asked)
                  : responses_.value().have_decayed(space_.model.decay.value());
  }
  [[nodiscard]] bool has_nearly_decayed() const {
    const double decibels = space_.model.decay.value() - 10;
    return responses_
               ? responses_->have_decayed(decibels)
               : 10 * std::log10(std::ranges::max(result_.energies) / result_.energies.back()) > decibels;
  }

  const Space& space_;
  const Schedule& schedule_;
  const ShotRunner::Watcher& watch_;
  std::size_t steps_, watched_step_ = 0;
  double watched_seconds_ = 0;
  TimeLoop loop_;
  std::optional<Responses> responses_;
  std::optional<EnergyDecay> decay_;
  std::vector<double> values_;  // [time][receiver][field]
  ShotResult result_;
};

}  // namespace

ShotRunner::ShotRunner(const Simulation& simulation)
    : simulation_(simulation), drives_(drives_of(simulation.space.model)) {}

std::size_t ShotRunner::leading_shot() const {
  const std::vector<Shot>& shots = simulation_.space.model.shots;
  return std::ranges::max_element(shots, {},
                                  [&](const Shot& shot) {
                                    const Drive& drive = drives_[shot.numbers.front()];
                                    return drive.analysis.window.last + drive.least_delay;
                                  }) -
         shots.begin();
}

std::optional<ShotResult> ShotRunner::run(std::size_t shot, Backend& backend, std::size_t steps,
                                          const Watcher& watch) try {
  const Space& space = simulation_.space;
  std::unique_lock lock(materials_);
  const Sources sources = sources_of_shot(simulation_, drives_, shot);
  lock.unlock();
  const Observers observers = make_observers(space, simulation_.assembly.ports, sources);
  clear_state(backend);
  ShotListener listener(simulation_, sources, observers, backend, steps, watch);
  if (!listener.run()) return std::nullopt;
  ShotResult result = listener.take_traces(shot);
  if (!listener.responses()) return result;
  lock.lock();
  result.warnings = listener.responses().value().finish(
      [&](std::size_t /*receiver*/, const Response& response) { result.responses.push_back(response); });
  return result;
} catch (const InputError& error) {
  refuse(error.key(), "in shot {}, {}", shot, error.what());
} catch (const std::runtime_error& error) {
  fail("in shot {}, {}", shot, error.what());
}

}  // namespace dgwave
