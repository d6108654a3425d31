#include "solver/time_loop.hpp"

#include "core/stopwatch.hpp"
#include "solver/observe/monitoring.hpp"
#include "solver/sources/fields.hpp"
#include "solver/time/local_time_stepping.hpp"

namespace dgwave {
namespace {

/// Measuring the energy costs about a stage.
constexpr std::size_t energy_interval = 16;

/// Batches grow to this wall time, which bounds the delay of progress and of a stop. They change no result.
constexpr double batch_seconds = 0.2;
constexpr std::size_t batch_values = std::size_t{1} << 22;

/// A snapshot this near a step, in steps, is taken at it.
constexpr double near_step = 1e-9;

EnergyMargins margins_of(const Discretisation& d) {
  EnergyMargins margins;
  margins.from_start = !d.wall_fits.empty();
  margins.by_norms = std::ranges::any_of(d.drives, &Drive::is_rough);
  // Rounding the step's coefficients to single precision may let a mode gain a little at each step.
  const double drift = d.model.precision == Precision::f32 ? 3e-8 * static_cast<double>(d.schedule.steps) : 0;
  margins.factor = d.schedule.risks_instability() ? 1.001 : 1.01 + drift;
  // The energy that the method conserves in graded and curved cells is near the measured one only where the
  // fields are smooth. A PML's memory holds some, and gives it back.
  if (!d.media.special_cells().empty() || d.model.pml) {
    margins.work = 1;
    margins.factor = std::max(4.0, std::pow(d.unevenness, 2)) + drift;
    if (d.schedule.risks_instability() && d.unevenness < 2) margins.peak_factor = 1.05;
  }
  if (d.model.pml) margins.floor = 1e-5;
  return margins;
}

}  // namespace

TimeLoop::TimeLoop(const Discretisation& d, Backend& backend, Observer& observer, LoopState from)
    : d_(d),
      backend_(backend),
      observer_(observer),
      plain_(d.schedule.polynomial()),
      differentiating_(d.schedule.polynomial(), true),
      stepper_(d.problem.levels, d.schedule.polynomial()),
      node_stages_a_step_(node_stages_a_step(d.problem)),
      resampler_(d.model.receiver_rate, d.shape().fields, d.model.displacement ? d.mesh.dim : 0,
                 std::move(from.resampler)),
      step_(from.step),
      snapshots_(from.snapshots),
      energy_bound_(from.energy),
      margins_(margins_of(d)),
      stepping_seconds_(from.stepping_seconds) {
  if (step_ > 0) return;
  interpolate_plane_waves(
      d, [&](std::size_t first, std::span<const double> piece) { backend.upload(solution, first, piece); });
  if (d.schedule.zero_step() == 0) add_initial_fields();
}

void TimeLoop::add_initial_fields() {
  const bool at_rest = d_.schedule.zero_step() == 0 && d_.incidence.waves().empty();
  interpolate_initial(d_, [&](std::size_t first, std::span<const double> piece) {
    if (at_rest) return backend_.upload(solution, first, piece);
    std::vector<double> sum(piece.size());
    backend_.download(solution, first, sum);
    std::ranges::transform(sum, piece, sum.begin(), std::plus());
    backend_.upload(solution, first, sum);
  });
}

std::size_t TimeLoop::append_phases_of(std::size_t step, std::vector<double>& table) const {
  const std::size_t place = table.size();
  const Schedule& schedule = d_.schedule;
  // Where the step changes, the sample has had the earlier step's weight already.
  const double share = step == 0 ? 0.5 : step == schedule.first_step ? 0 : 1;
  append_phases(d_, schedule.time(step), share * schedule.step() + schedule.weight_for_change(step), table);
  return place;
}

void TimeLoop::start() {
  std::vector<double> table;
  append_phases_of(step_, table);
  backend_.begin(table, 1);
  if (!d_.problem.monitors.empty()) backend_.monitor(solution, 0);
  backend_.record_probes(solution);
  backend_.record_energy(solution);
  const Records records = backend_.collect();
  if (step_ == 0) report(records, 0, {0}, {false});
}

void TimeLoop::run() {
  if (step_ == d_.schedule.first_step) start();
  take_snapshots();

  const double samples_a_step = std::max(1.0, d_.model.receiver_rate.value_or(0) * d_.schedule.step());
  const double values_a_step =
      samples_a_step * static_cast<double>(d_.model.receivers.size() * d_.shape().fields + 1) +
      static_cast<double>(stepper_.rows() * (d_.excitations.size() + 1) + d_.problem.monitors.phases() +
                          d_.problem.monitors.fluxes.links.size());
  double batch = 1;
  const std::size_t interval = listening_interval();
  for (bool going = true;;) {
    completed_ =
        step_ == d_.schedule.steps || (step_ > 0 && step_ % interval == 0 && observer_.has_heard_enough());
    if (completed_ || !going) break;
    const std::size_t last =
        std::min(step_ < d_.schedule.zero_step() ? d_.schedule.zero_step() : d_.schedule.steps,
                 (step_ / interval + 1) * interval);
    const double stop = std::min(static_cast<double>(last), std::floor(next_snapshot() + near_step));
    const double steps = std::min(batch, stop - static_cast<double>(step_));
    const double before = stepping_seconds_;
    advance(static_cast<std::size_t>(steps));
    const double fitting = steps * batch_seconds / (stepping_seconds_ - before);
    batch = std::ceil(std::min({8 * batch, fitting, batch_values / values_a_step}));
    take_snapshots();
    going = observer_.proceed(step_);
  }
  if (completed_) observer_.record({resampler_.last_samples(), {}, {}});
}

std::size_t TimeLoop::listening_interval() const {
  constexpr double periods = 20;
  if (!d_.model.decay) return d_.schedule.steps;
  const double steps = periods / (d_.model.room.value().max_frequency * d_.schedule.step());
  return energy_interval *
         static_cast<std::size_t>(std::ceil(std::min(steps, Schedule::max_steps) / energy_interval));
}

bool TimeLoop::measures_energy(std::size_t step) const {
  return step % energy_interval == 0 || step == d_.schedule.steps || step == d_.schedule.zero_step() ||
         d_.schedule.risks_instability();
}

double TimeLoop::next_snapshot() const {
  const std::optional<double>& interval = d_.model.snapshot_interval;
  const auto number = static_cast<double>(snapshots_);
  if (!interval || number >= output_count(d_.schedule.end, *interval)) return HUGE_VAL;
  return std::min(d_.schedule.position(number * *interval), static_cast<double>(d_.schedule.steps));
}

/// Appends a row for each stage of one step. Gives the most that the step can add to sqrt(2 x energy).
double TimeLoop::append_signals(double time, double dt, std::vector<double>& table) const {
  std::vector<double> gains(d_.problem.levels.count());
  for (const Substep& substep : stepper_.substeps()) {
    const double own_step = dt / static_cast<double>(d_.problem.levels.steps_of(substep.level));
    gains[substep.level] +=
        append_substep_signals(time + static_cast<double>(substep.number) * own_step, own_step, table);
  }
  return *std::max_element(gains.begin(), gains.end());
}

double TimeLoop::append_substep_signals(double time, double dt, std::vector<double>& table) const {
  const std::size_t columns = d_.excitations.size();
  const std::size_t first = table.size();
  table.resize(first + RungeKutta::stages * columns);
  double gain = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    const Excitation& excitation = d_.excitations[column];
    const bool is_rate = excitation.drive->is_rate;
    const RungeKutta& scheme = is_rate ? differentiating_ : plain_;
    std::array<double, RungeKutta::samples> samples{};
    for (int i = 0; i < RungeKutta::samples; ++i) {
      // The medium starts at rest, so a moment that starts above zero jumps there.
      const double at = time + scheme.sample_times()[i] * dt;
      samples[i] = d_.schedule.first_step > 0 || at > d_.schedule.start ? excitation.at(at) : 0;
      if (!std::isfinite(samples[i]))
        fail("{}.signal is not finite near t = {:.6g} s", excitation.drive->key, time);
    }
    const double scaled_step = dt / d_.scales.time();
    const double factor = is_rate ? 1 / scaled_step : 1;
    if (is_rate) {
      for (int i = RungeKutta::samples - 1; i >= 0; --i) samples[i] -= samples[0];
    }
    double largest = 0;
    for (const double sample : samples) largest = std::max(largest, std::abs(sample));
    // Far below rounding a signal is zero, which lets the kernels skip its loads.
    if (largest < 1e-20) continue;
    const auto values = scheme.stage_values(samples);
    for (int stage = 0; stage < RungeKutta::stages; ++stage)
      table[first + stage * columns + column] = factor * values[stage];
    // The energy counts what a jump within the step could add, too.
    gain += (is_rate ? 4 : 1) * factor * largest * excitation.load_norm * scaled_step;
  }
  return gain;
}

void TimeLoop::advance(std::size_t steps) {
  const Stopwatch watch;
  const double dt = d_.schedule.step();
  std::vector<double> table;
  std::vector<double> gains(steps);
  for (std::size_t i = 0; i < steps; ++i) gains[i] = append_signals(d_.schedule.time(step_ + i), dt, table);
  std::vector<std::size_t> phases(d_.problem.monitors.empty() ? 0 : steps);
  for (std::size_t i = 0; i < phases.size(); ++i) phases[i] = append_phases_of(step_ + i + 1, table);
  const std::size_t columns = d_.excitations.size();
  std::vector<bool> loaded(steps);
  Records earlier;
  backend_.begin(table, steps);
  for (std::size_t i = 0; i < steps; ++i) {
    // A step's first row holds the signals at its start.
    const std::size_t row = i * stepper_.rows();
    loaded[i] = std::ranges::any_of(std::span(table).subspan(row * columns, columns),
                                    [](double signal) { return signal != 0; });
    if (loaded[i]) backend_.record_load_power(solution, row);
    stepper_.step(backend_, solution, solution, work, dt / d_.scales.time(), row);
    if (step_ + i + 1 == d_.schedule.zero_step() && !d_.model.initial.empty()) {
      // Transfers need the queue to be empty.
      earlier = backend_.collect();
      add_initial_fields();
      backend_.begin(table, 1);
    }
    backend_.record_probes(solution);
    if (!phases.empty()) backend_.monitor(solution, phases[i]);
    if (measures_energy(step_ + i + 1)) backend_.record_energy(solution);
  }
  Records records = backend_.collect();
  for (const auto series : {&Records::samples, &Records::energies, &Records::powers, &Records::load_powers})
    (records.*series).insert((records.*series).begin(), (earlier.*series).begin(), (earlier.*series).end());
  stepping_seconds_ += watch.seconds();
  report(records, step_ + 1, gains, loaded);
}

void TimeLoop::convert_samples(const double* scaled, double time, std::vector<double>& sample) const {
  const int fields = d_.shape().fields;
  for (std::size_t receiver = 0, at = 0; at < sample.size(); ++receiver) {
    const double share = d_.unlit_shares[receiver];
    const PointState incident =
        share > 0 ? share * d_.incidence.at(d_.model.receivers[receiver].position, time) : PointState{};
    for (int field = 0; field < fields; ++field, ++at) {
      sample[at] = scaled[at] * d_.scales.of(d_.traits.fields[field]);
      if (share > 0) sample[at] += incident[field];
    }
  }
}

void TimeLoop::report(const Records& records, std::size_t first_step, const std::vector<double>& gains,
                      const std::vector<bool>& loaded) {
  const Schedule& schedule = d_.schedule;
  const std::size_t surfaces = d_.problem.monitors.fluxes.surfaces();
  std::vector<double> sample(d_.model.receivers.size() * d_.shape().fields);
  Recording recording;
  auto energies = records.energies.begin();
  auto load_powers = records.load_powers.begin();
  bool sound = true;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    const std::size_t step = first_step + i;
    const double time = schedule.time(step);
    convert_samples(records.samples.data() + i * sample.size(), time, sample);
    sound = std::all_of(sample.begin(), sample.end(), [](double value) { return std::isfinite(value); });
    energy_bound_.add_work(loaded[i] ? *load_powers++ * schedule.step() / d_.scales.time() : 0, gains[i],
                           margins_);
    const std::optional<double> energy = measures_energy(step) ? std::optional(*energies++) : std::nullopt;
    const bool given = step == 0 || (step == schedule.zero_step() && !d_.model.initial.empty());
    if (given) energy_bound_.bound += energy.value();
    if (!sound || (energy && !(sound = energy_bound_.admits(*energy, gains[i], margins_)))) break;
    step_ = step;
    resampler_.push(time, sample, recording.traces);
    if (time < 0) {
      recording.early_traces.append(time, sample);
      continue;
    }
    if (surfaces > 0) recording.flux_times.push_back(time);
    for (std::size_t surface = 0; surface < surfaces; ++surface)
      recording.powers.push_back(records.powers[i * surfaces + surface] * d_.scales.energy(d_.mesh.dim) /
                                 d_.scales.time());
    if (energy) {
      recording.energy_times.push_back(time);
      recording.energies.push_back(*energy * d_.scales.energy(d_.mesh.dim));
    }
  }
  observer_.record(std::move(recording));
  if (!sound) fail_for_growth();
}

void TimeLoop::fail_for_growth() const {
  const Schedule& schedule = d_.schedule;
  fail(
      "the solution blew up at step {} of {} (t = {:.6g} s): it is unstable, and has more energy than its "
      "sources put in. {}",
      step_ + 1, schedule.steps, schedule.time(step_ + 1),
      schedule.risks_instability()
          ? fmt::format("Remove `time.step` or `time.cfl`; the largest stable step is {:.3g} s.",
                        schedule.stable_step)
      : d_.model.pml && d_.model.pml->damping ? "Remove `pml.damping`, or raise it."
      : d_.model.pml && d_.model.equation == Equation::elastic
          ? "If a layer or a wall runs into the PML, set `pml.damping` to 0.15."
          : "Try a lower `time.cfl` or double precision, and run `dgwave verify`.");
}

/// A snapshot between two steps is a shorter step to the side, so that it never alters the solution.
void TimeLoop::take_snapshots() {
  for (; next_snapshot() + near_step < static_cast<double>(step_ + 1); ++snapshots_) {
    const double part = next_snapshot() - static_cast<double>(step_);
    if (part > near_step) {
      std::vector<double> table;
      append_signals(d_.schedule.time(step_), part * d_.schedule.step(), table);
      backend_.begin(table, 0);
      stepper_.step(backend_, solution, side, work, part * d_.schedule.step() / d_.scales.time(), 0);
    }
    const double time = static_cast<double>(snapshots_) * d_.model.snapshot_interval.value_or(0);
    observer_.snapshot(time, [&](int field, std::vector<double>& values) {
      download_total_field(d_, backend_, part > near_step ? side : solution, field, time, values);
    });
  }
}

}  // namespace dgwave
