// One step of all levels: which level steps when, and what passes between them.
//
// A level steps before the finer ones, and samples its traces on their border at the Gauss points of its
// step. The next level takes the quartic through those as it takes a signal, and so keeps fourth order. Its
// results then replace the coarser level's overlap.
#pragma once

#include "solver/time/runge_kutta.hpp"

namespace dgwave {

/// One step of one level.
struct Substep {
  int level;
  std::size_t number;  // among that level's, within a step of level 0
  int closes;          // how many levels, from this one up, end a step of their coarser level with it

  bool operator==(const Substep&) const = default;
};

/// In the order that they are taken.
std::vector<Substep> substeps_of(const Levels& levels);

class LocalTimeStepper {
 public:
  LocalTimeStepper(const Levels& levels, Polynomial polynomial);

  [[nodiscard]] const std::vector<Substep>& substeps() const { return substeps_; }
  /// Of the signal table: one for each stage of each substep in turn.
  [[nodiscard]] std::size_t rows() const { return substeps_.size() * runge_kutta_.stages(); }

  /// As RungeKutta::step, with the step of level 0.
  void step(Backend& backend, int from, int to, int work, double dt, std::size_t first_row) const;

 private:
  using Weights = std::array<double, time_samples>;

  /// Of the coarser level's samples, in a stage's ghosts.
  [[nodiscard]] const Weights& weights(const Substep& substep, int stage) const {
    const std::size_t part = substep.number % levels_.ratios[substep.level];
    return weights_[substep.level][part * runge_kutta_.stages() + stage];
  }
  void step_level(Backend& backend, const Substep& substep, const std::vector<Stage>& stages) const;

  RungeKutta runge_kutta_;
  Levels levels_;
  std::vector<Substep> substeps_;
  std::vector<Weights> gains_;                 // of each stage's input, and of the result
  std::vector<std::vector<Weights>> weights_;  // [level][part of the coarser step][stage]
};

}  // namespace dgwave
