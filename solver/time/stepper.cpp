#include "solver/time/stepper.hpp"

#include "core/lagrange.hpp"

namespace dgwave {

static_assert(time_samples == RungeKutta::samples);

std::vector<Substep> substeps_of(const Levels& levels) {
  std::vector<Substep> substeps;
  const auto add = [&](const auto& again, int level, std::size_t number) -> void {
    substeps.push_back({level, number, 0});
    if (level + 1 == levels.count()) return;
    const int ratio = levels.ratios[level + 1];
    for (int part = 0; part < ratio; ++part) again(again, level + 1, number * ratio + part);
    ++substeps.back().closes;
  };
  add(add, 0, 0);
  return substeps;
}

LocalTimeStepper::LocalTimeStepper(const Levels& levels, Polynomial polynomial)
    : runge_kutta_(polynomial),
      levels_{levels.ratios},
      substeps_(substeps_of(levels)),
      gains_(runge_kutta_.stages() + 1),
      weights_(levels.count()) {
  const auto& times = runge_kutta_.sample_times();
  for (int sample = 0; sample < time_samples; ++sample) {
    const auto gains = runge_kutta_.shorter_step(times[sample]);
    for (std::size_t state = 0; state < gains.size(); ++state) gains_[state][sample] = gains[state];
  }
  for (int level = 1; level < levels.count(); ++level) {
    const int ratio = levels.ratios[level];
    weights_[level].resize(std::size_t{1} * ratio * runge_kutta_.stages());
    for (int part = 0; part < ratio; ++part) {
      for (int sample = 0; sample < time_samples; ++sample) {
        Weights cardinal{};
        for (int i = 0; i < time_samples; ++i)
          cardinal[i] = lagrange_weights(times, (part + times[i]) / ratio)[sample];
        const auto values = runge_kutta_.stage_values(cardinal);
        for (int stage = 0; stage < runge_kutta_.stages(); ++stage)
          weights_[level][part * runge_kutta_.stages() + stage][sample] = values[stage];
      }
    }
  }
}

void LocalTimeStepper::step(Backend& backend, int from, int to, int work, double dt,
                            std::size_t first_row) const {
  if (!levels_.is_local()) return runge_kutta_.step(backend, from, to, work, dt, first_row);
  for (const Substep& substep : substeps_) {
    const double own_step = dt / static_cast<double>(levels_.steps_of(substep.level));
    step_level(backend, substep,
               runge_kutta_.stages_of(substep.number == 0 ? from : to, to, work, own_step, first_row,
                                      substep.level));
    for (int i = 0; i < substep.closes; ++i) backend.enqueue(HandBack{substep.level - i, to});
    first_row += runge_kutta_.stages();
  }
}

void LocalTimeStepper::step_level(Backend& backend, const Substep& substep,
                                  const std::vector<Stage>& stages) const {
  const int level = substep.level;
  const bool watches = level + 1 < levels_.count();
  if (watches) {
    backend.enqueue(TradeTraces{level + 1, stages[0].input});
    backend.enqueue(LevelTransfer{.level = level + 1, .jump_state = stages[0].input});
  }
  // Each transfer samples the state that a stage has read, and fills the ghosts of the next one's.
  for (int next = 0; next <= runge_kutta_.stages(); ++next) {
    LevelTransfer transfer{level};
    if (next > 0) backend.enqueue(stages[next - 1]);
    if (next > 0 && watches)
      transfer = {.level = level,
                  .watched_state = stages[next - 1].input,
                  .first = next == 1,
                  .gains = gains_[next - 1]};
    if (next < runge_kutta_.stages()) transfer.ghost_state = stages[next].input;
    if (next < runge_kutta_.stages() && level > 0) transfer.weights = weights(substep, next);
    transfer.beside_stage = next > 0;
    if (transfer.watched_state >= 0 || transfer.ghost_state >= 0) backend.enqueue(transfer);
  }
  const int result = stages.back().output;
  if (!watches) return;
  backend.enqueue(TradeTraces{level, result});
  backend.enqueue(LevelTransfer{.level = level, .watched_state = result, .gains = gains_.back()});
}

}  // namespace dgwave
