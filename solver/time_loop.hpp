// Steps a simulation on a back end, in batches, and tells a listener what happens.
#pragma once

#include "solver/observe/energy_bound.hpp"
#include "solver/observe/resampler.hpp"
#include "solver/observe/steady_state.hpp"
#include "solver/simulation.hpp"
#include "solver/time/stepper.hpp"

namespace dgwave {

/// What a batch of steps adds to the results, in SI units.
struct Recording {
  Traces traces;
  std::vector<double> energy_times, energies;
  std::vector<double> flux_times{}, powers{};  // [time][surface]
  PortRecord ports{};
  Traces early_traces{};  // at the steps before t = 0, which are no output
};

class RunListener {
 public:
  virtual ~RunListener() = default;
  /// To the solution. It may be called while the loop is constructed.
  virtual void add_initial_fields(const Space& space, double flow, bool at_rest, Backend& backend);
  virtual void record(Recording recording) = 0;
  /// The back end holds it in that state.
  virtual void snapshot(double /*time*/, int /*state*/) {}
  /// Called after each batch. False stops the run.
  virtual bool proceed(std::size_t step) = 0;
  /// With a decay in the model, called at steps that depend on nothing else. True completes the run there.
  virtual bool has_heard_enough(std::size_t /*times_asked*/) { return false; }
};

/// With the solution, all that a time loop needs to go on.
struct LoopState {
  std::size_t step = 0, snapshots = 0;
  EnergyBound energy{};
  double stepping_seconds = 0;
  Resampler::Memory resampler{};
  SteadyState::Memory steady{};
};

class TimeLoop {
 public:
  /// The back end's state that holds it.
  static constexpr int solution = 0;

  /// Past step 0, the back end must hold the solution already. It gives the back end the simulation's loads
  /// and probes.
  TimeLoop(const Simulation& simulation, Backend& backend, RunListener& listener, LoopState from = {})
      : TimeLoop(simulation, simulation.sources, simulation.observers, backend, listener, std::move(from)) {}
  /// With those of a shot.
  TimeLoop(const Simulation& simulation, const Sources& sources, const Observers& observers, Backend& backend,
           RunListener& listener, LoopState from = {});

  /// To the end, or until the listener stops it. Throws if the solution blows up; the listener has then had
  /// all that came before.
  /// With `repeats`, its batches are the same in every such run.
  void run(bool repeats = false);

  [[nodiscard]] bool completed() const { return completed_; }
  [[nodiscard]] std::size_t step() const { return step_; }
  /// Wall time in the steps themselves, without snapshots or the listener.
  [[nodiscard]] double stepping_seconds() const { return stepping_seconds_; }
  [[nodiscard]] double node_stages_per_second() const {
    return step_ > 0 ? node_stages_a_step_ * static_cast<double>(step_) / stepping_seconds_ : 0;
  }
  [[nodiscard]] LoopState state() const {
    return {step_,
            snapshots_,
            energy_bound_,
            stepping_seconds_,
            resampler_.memory(),
            steady_ ? steady_->memory() : SteadyState::Memory{}};
  }
  /// Of a run that has completed.
  [[nodiscard]] std::vector<Warning> advise() const {
    return steady_ ? steady_->advise() : std::vector<Warning>();
  }

 private:
  static constexpr int work = 1, side = 2;

  [[nodiscard]] bool measures_energy(std::size_t step) const;
  /// In steps; beyond the run's end when none is left.
  [[nodiscard]] double next_snapshot() const;
  /// The steps from one question whether the listener has heard enough to the next.
  [[nodiscard]] std::size_t listening_interval() const;
  double append_signals(double time, double dt, std::vector<double>& table) const;
  double append_substep_signals(double time, double dt, std::vector<double>& table) const;
  /// Gives the place of the phases; nothing if the monitors have no use for that step.
  std::optional<std::size_t> append_phases_of(std::size_t step, std::vector<double>& table) const;
  void add_initial_fields();
  /// At the start of the run, or of another step.
  void start();
  void advance(std::size_t steps);
  void report(const Records& records, std::size_t first_step, const std::vector<double>& gains,
              const std::vector<bool>& loaded);
  [[noreturn]] void fail_for_growth() const;
  /// One step's, in SI units.
  void convert_samples(const double* scaled, double time, std::vector<double>& sample) const;
  void take_snapshots();

  const Space& space_;
  const Monitors& monitors_;
  const Sources& sources_;
  const Levels& levels_;
  const Schedule& schedule_;
  const Observers& observers_;
  const std::vector<PortMode>& ports_;
  Backend& backend_;
  RunListener& listener_;
  RungeKutta plain_, differentiating_;
  LocalTimeStepper stepper_;
  double node_stages_a_step_;
  Resampler resampler_;
  std::optional<SteadyState> steady_;
  std::size_t step_, snapshots_;
  EnergyBound energy_bound_;
  EnergyMargins margins_;
  double stepping_seconds_;
  bool completed_ = false;
};

/// Makes a back end that has served one run ready for another.
void clear_state(Backend& backend);

}  // namespace dgwave
