#include "solver/time_loop.hpp"

#include <numbers>

#include "core/stopwatch.hpp"
#include "solver/sources/fields.hpp"
#include "solver/time/cost_model.hpp"

namespace dgwave {
namespace {

/// Measuring the energy costs about a stage.
constexpr std::size_t energy_interval = 16;

/// The most that a batch records. The lengths of batches change no result.
constexpr std::size_t batch_values = std::size_t{1} << 22;

/// A snapshot this near a step, in steps, is taken at it.
constexpr double near_step = 1e-9;

EnergyMargins margins_of(const Simulation& simulation) {
  const auto& [pml_plan, held_space, space, assembly, sources, time, observers, totals, first_end, warnings] =
      simulation;
  const Schedule& schedule = time.schedule;
  EnergyMargins margins;
  const bool remembers = totals.has_memory;
  margins.from_start = !assembly.wall_fits.empty() || remembers;
  margins.by_norms = std::ranges::any_of(sources.drives, &Drive::is_rough);
  // Rounding the step's coefficients to single precision may let a mode gain a little at each step.
  const double drift =
      space.model.precision == Precision::f32 ? 3e-8 * static_cast<double>(schedule.steps) : 0;
  margins.factor = schedule.risks_instability() ? 1.001 : 1.01 + drift;
  // The energy that the method conserves in graded and curved cells is near the measured one only where the
  // fields are smooth. The memory of a PML or a medium holds some, and gives it back.
  if (space.media.has_special_cells() || space.model.pml || remembers) {
    margins.work = 1;
    margins.factor = std::max(4.0, std::pow(assembly.unevenness, 2)) + drift;
    if (schedule.risks_instability() && assembly.unevenness < 2) margins.peak_factor = 1.05;
  }
  if (space.model.pml) margins.floor = 1e-5;
  return margins;
}

}  // namespace

void clear_state(Backend& backend) {
  for (const StateArray& array : state_arrays()) backend.clear(array.id, TimeLoop::solution);
}

TimeLoop::TimeLoop(const Simulation& simulation, const Sources& sources, const Observers& observers,
                   Backend& backend, RunListener& listener, LoopState from)
    : space_(simulation.space),
      monitors_(simulation.problem().monitors),
      sources_(sources),
      levels_(simulation.time.levels),
      schedule_(simulation.time.schedule),
      observers_(observers),
      ports_(simulation.assembly.ports),
      backend_(backend),
      listener_(listener),
      plain_(schedule_.polynomial()),
      differentiating_(schedule_.polynomial(), true),
      stepper_(levels_, schedule_.polynomial()),
      node_stages_a_step_(simulation.totals.node_stages_a_step),
      resampler_(space_.model.receiver_rate, space_.fields(), space_.model.displacement ? space_.mesh.dim : 0,
                 std::move(from.resampler)),
      step_(from.step),
      snapshots_(from.snapshots),
      energy_bound_(from.energy),
      margins_(margins_of(simulation)),
      stepping_seconds_(from.stepping_seconds) {
  backend.set_loads(sources_.loads);
  backend.set_probes(observers_.probes);
  if (space_.model.tone > 0 &&
      steady_.emplace(space_, sources_, schedule_, step_, std::move(from.steady)).has_moved()) {
    for (const StateArray& array : state_arrays()) {
      if (array.is_transform) backend.clear(array.id, solution);
    }
  }
  if (step_ > 0) return;
  interpolate_plane_waves(space_, sources_, schedule_.start, [&](const Piece& piece) {
    backend.upload(ArrayId::fields, solution, piece.first_value, piece.values);
  });
  if (schedule_.zero_step() == 0) add_initial_fields();
}

void RunListener::add_initial_fields(const Space& space, double flow, bool at_rest, Backend& backend) {
  dgwave::add_initial_fields(space, flow, at_rest, backend, TimeLoop::solution);
}

void TimeLoop::add_initial_fields() {
  if (space_.model.initial.empty()) return;
  const bool at_rest = schedule_.zero_step() == 0 && sources_.incidence.waves().empty();
  listener_.add_initial_fields(space_, sources_.flow, at_rest, backend_);
}

std::optional<std::size_t> TimeLoop::append_phases_of(std::size_t step, std::vector<double>& table) const {
  if (monitors_.empty() || (steady_ && steady_->weight(step) == 0.0 && !monitors_.needs_every_step()))
    return std::nullopt;
  const std::size_t place = table.size();
  // Where the step changes, the sample has had the earlier step's weight already.
  const double share = step == 0 ? 0.5 : step == schedule_.first_step ? 0 : 1;
  const double duration = share * schedule_.step() + schedule_.weight_for_change(step),
               time = schedule_.time(step);
  append_phases(
      space_, sources_, time, schedule_.step(),
      [&](double frequency) {
        return steady_
                   ? steady_->weight(step)
                   : std::polar(duration / space_.scales.time(), -2 * std::numbers::pi * frequency * time);
      },
      table);
  return place;
}

void TimeLoop::start() {
  std::vector<double> table;
  const bool monitored = append_phases_of(step_, table).has_value();
  backend_.begin(table, 1);
  if (monitored) backend_.enqueue(FeedMonitors{solution, 0});
  backend_.enqueue(RecordProbes{solution});
  backend_.enqueue(RecordEnergy{solution});
  const Records records = backend_.collect();
  if (step_ == 0) report(records, 0, {0}, {false});
}

void TimeLoop::run(bool repeats) {
  if (step_ == schedule_.first_step) start();
  take_snapshots();

  const double samples_a_step = std::max(1.0, space_.model.receiver_rate.value_or(0) * schedule_.step());
  const double values_a_step =
      samples_a_step * static_cast<double>(observers_.probes.size() * space_.fields() + 1) +
      static_cast<double>(stepper_.rows() * (sources_.excitations.size() + 1) + monitors_.phases() +
                          monitors_.fluxes.faces.size());
  double batch = 1;
  const std::size_t interval = listening_interval();
  for (bool going = true;;) {
    completed_ = steady_ ? step_ == steady_->last_step()
                         : step_ == schedule_.steps || (step_ > 0 && step_ % interval == 0 &&
                                                        listener_.has_heard_enough(step_ / interval));
    if (completed_ || !going) break;
    const std::size_t last = std::min(step_ < schedule_.zero_step() ? schedule_.zero_step() : schedule_.steps,
                                      (step_ / interval + 1) * interval);
    const double stop = std::min(static_cast<double>(last), std::floor(next_snapshot() + near_step));
    const double steps =
        std::min(repeats ? static_cast<double>(energy_interval - step_ % energy_interval) : batch,
                 stop - static_cast<double>(step_));
    const double before = stepping_seconds_;
    advance(static_cast<std::size_t>(steps));
    const double fitting = steps * backend_.batch_seconds() / (stepping_seconds_ - before);
    batch = std::ceil(std::min({8 * batch, fitting, batch_values / values_a_step}));
    take_snapshots();
    going = listener_.proceed(step_);
  }
  if (completed_) listener_.record({resampler_.last_samples(), {}, {}});
}

std::size_t TimeLoop::listening_interval() const {
  constexpr double periods = 20;
  if (!space_.model.decay) return schedule_.steps;
  if (steady_) return steady_->window();
  if (!space_.model.room) return 4 * energy_interval;
  const double steps = periods / (space_.model.room.value().max_frequency * schedule_.step());
  return energy_interval *
         static_cast<std::size_t>(std::ceil(std::min(steps, Schedule::max_steps) / energy_interval));
}

bool TimeLoop::measures_energy(std::size_t step) const {
  return step % energy_interval == 0 || step == schedule_.steps || step == schedule_.zero_step() ||
         (steady_ && step == steady_->last_step()) || schedule_.risks_instability();
}

double TimeLoop::next_snapshot() const {
  const std::optional<double>& interval = space_.model.snapshot_interval;
  const auto number = static_cast<double>(snapshots_);
  if (!interval || number >= output_count(schedule_.end, *interval)) return HUGE_VAL;
  return std::min(schedule_.position(number * *interval), static_cast<double>(schedule_.steps));
}

/// Appends a row for each stage of one step. Gives the most that the step can add to sqrt(2 x energy).
double TimeLoop::append_signals(double time, double dt, std::vector<double>& table) const {
  std::vector<double> gains(levels_.count());
  for (const Substep& substep : stepper_.substeps()) {
    const double own_step = dt / static_cast<double>(levels_.steps_of(substep.level));
    gains[substep.level] +=
        append_substep_signals(time + static_cast<double>(substep.number) * own_step, own_step, table);
  }
  return *std::max_element(gains.begin(), gains.end());
}

double TimeLoop::append_substep_signals(double time, double dt, std::vector<double>& table) const {
  const std::size_t columns = sources_.excitations.size();
  const std::size_t first = table.size();
  table.resize(first + plain_.stages() * columns);
  double gain = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    const Excitation& excitation = sources_.excitations[column];
    const bool is_rate = excitation.is_rate;
    const RungeKutta& scheme = is_rate ? differentiating_ : plain_;
    std::array<double, RungeKutta::samples> samples{};
    for (int i = 0; i < RungeKutta::samples; ++i) {
      // The medium starts at rest, so a moment that starts above zero jumps there.
      const double at = time + scheme.sample_times()[i] * dt;
      samples[i] = schedule_.first_step > 0 || at > schedule_.start ? excitation.at(at) : 0;
      if (!std::isfinite(samples[i]))
        fail("{} is not finite near t = {:.6g} s", excitation.drive->signal_key, time);
    }
    const double scaled_step = dt / space_.scales.time();
    const double factor = is_rate ? 1 / scaled_step : 1;
    if (is_rate) {
      for (int i = RungeKutta::samples - 1; i >= 0; --i) samples[i] -= samples[0];
    }
    double largest = 0;
    for (const double sample : samples) largest = std::max(largest, std::abs(sample));
    // Far below rounding a signal is zero, which lets the kernels skip its loads.
    if (largest < 1e-20) continue;
    const auto values = scheme.stage_values(samples);
    for (int stage = 0; stage < plain_.stages(); ++stage)
      table[first + stage * columns + column] = factor * values[stage];
    // The energy counts what a jump within the step could add, too.
    gain += (is_rate ? 4 : 1) * factor * largest * excitation.load_norm * scaled_step;
  }
  return gain;
}

void TimeLoop::advance(std::size_t steps) {
  const Stopwatch watch;
  const double dt = schedule_.step();
  std::vector<double> table;
  std::vector<double> gains(steps);
  for (std::size_t i = 0; i < steps; ++i) gains[i] = append_signals(schedule_.time(step_ + i), dt, table);
  std::vector<std::optional<std::size_t>> phases(steps);
  for (std::size_t i = 0; i < phases.size(); ++i) phases[i] = append_phases_of(step_ + i + 1, table);
  const std::size_t columns = sources_.excitations.size();
  std::vector<bool> loaded(steps);
  Records earlier;
  backend_.begin(table, steps);
  for (std::size_t i = 0; i < steps; ++i) {
    // A step's first row holds the signals at its start.
    const std::size_t row = i * stepper_.rows();
    loaded[i] = std::ranges::any_of(std::span(table).subspan(row * columns, columns),
                                    [](double signal) { return signal != 0; });
    if (loaded[i]) backend_.enqueue(RecordLoadPower{solution, row});
    stepper_.step(backend_, solution, solution, work, dt / space_.scales.time(), row);
    if (step_ + i + 1 == schedule_.zero_step() && !space_.model.initial.empty()) {
      // Transfers need the queue to be empty.
      earlier = backend_.collect();
      add_initial_fields();
      backend_.begin(table, 1);
    }
    backend_.enqueue(RecordProbes{solution});
    if (phases[i]) backend_.enqueue(FeedMonitors{solution, *phases[i]});
    if (measures_energy(step_ + i + 1)) backend_.enqueue(RecordEnergy{solution});
  }
  Records records = backend_.collect();
  for (const auto series : {&Records::samples, &Records::energies, &Records::powers, &Records::load_powers})
    (records.*series).insert((records.*series).begin(), (earlier.*series).begin(), (earlier.*series).end());
  stepping_seconds_ += watch.seconds();
  report(records, step_ + 1, gains, loaded);
}

void TimeLoop::convert_samples(const double* scaled, double time, std::vector<double>& sample) const {
  const int fields = space_.fields();
  for (std::size_t receiver = 0, at = 0; at < sample.size(); ++receiver) {
    const PointState background = sum_at(observers_.backgrounds[receiver], time);
    for (int field = 0; field < fields; ++field, ++at)
      sample[at] = scaled[at] * sources_.flow * space_.unit_of(field) + background[field];
  }
}

void TimeLoop::report(const Records& records, std::size_t first_step, const std::vector<double>& gains,
                      const std::vector<bool>& loaded) {
  const std::size_t surfaces = monitors_.fluxes.surfaces();
  std::vector<double> sample(space_.model.receivers.size() * space_.fields());
  const double energy_unit = sources_.flow * sources_.flow * space_.scales.energy(space_.mesh.dim);
  Recording recording;
  auto energies = records.energies.begin();
  auto load_powers = records.load_powers.begin();
  bool sound = true;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    const std::size_t step = first_step + i;
    const double time = schedule_.time(step);
    const std::size_t row = observers_.probes.size() * space_.fields();
    const std::span<const double> probed(records.samples.data() + i * row, row);
    convert_samples(probed.data(), time, sample);
    sound = std::all_of(sample.begin(), sample.end(), [](double value) { return std::isfinite(value); });
    energy_bound_.add_work(loaded[i] ? *load_powers++ * schedule_.step() / space_.scales.time() : 0, gains[i],
                           margins_);
    const bool measured = measures_energy(step);
    const double energy = measured ? *energies++ : 0;
    const bool given = step == 0 || (step == schedule_.zero_step() && !space_.model.initial.empty());
    if (given) energy_bound_.bound += energy;
    if (!sound || (measured && !(sound = energy_bound_.admits(energy, gains[i], margins_)))) break;
    step_ = step;
    resampler_.push(time, sample, recording.traces);
    if (steady_) steady_->record(step, probed.subspan(observers_.first_witness * space_.fields()));
    if (!ports_.empty()) {
      recording.ports.times.push_back(time);
      append_port_values(observers_, ports_, sources_, probed.data(), time, recording.ports.values);
    }
    if (time < 0) {
      recording.early_traces.append(time, sample);
      continue;
    }
    if (surfaces > 0) recording.flux_times.push_back(time);
    for (std::size_t surface = 0; surface < surfaces; ++surface)
      recording.powers.push_back(records.powers[i * surfaces + surface] * energy_unit / space_.scales.time());
    if (measured) {
      recording.energy_times.push_back(time);
      recording.energies.push_back(energy * energy_unit);
    }
  }
  listener_.record(std::move(recording));
  if (!sound) fail_for_growth();
}

void TimeLoop::fail_for_growth() const {
  fail(
      "the solution blew up at step {} of {} (t = {:.6g} s): it is unstable, and has more energy than its "
      "sources put in. {}",
      step_ + 1, schedule_.steps, schedule_.time(step_ + 1),
      schedule_.risks_instability()
          ? fmt::format("Remove `time.step` or `time.cfl`; the largest stable step is {:.3g} s.",
                        schedule_.stable_step)
      : space_.model.pml && space_.model.pml->damping ? "Remove `pml.damping`, or raise it."
      : space_.model.pml && space_.model.equation == Equation::elastic
          ? "If a layer or a wall runs into the PML, set `pml.damping` to 0.15."
          : "Try a lower `time.cfl` or double precision, and run `dgwave verify`.");
}

/// A snapshot between two steps is a shorter step to the side, so that it never alters the solution.
void TimeLoop::take_snapshots() {
  for (; next_snapshot() + near_step < static_cast<double>(step_ + 1); ++snapshots_) {
    const double part = next_snapshot() - static_cast<double>(step_);
    if (part > near_step) {
      std::vector<double> table;
      append_signals(schedule_.time(step_), part * schedule_.step(), table);
      backend_.begin(table, 0);
      stepper_.step(backend_, solution, side, work, part * schedule_.step() / space_.scales.time(), 0);
    }
    const double time = static_cast<double>(snapshots_) * space_.model.snapshot_interval.value_or(0);
    listener_.snapshot(time, part > near_step ? side : solution);
  }
}

}  // namespace dgwave
