// Branches are added one at a time, and all are then adjusted by Levenberg and Marquardt's method. The
// unknowns are logarithms, so every trial is a passive wall.
#include "room/absorption.hpp"

#include <algorithm>

#include "core/bisection.hpp"

namespace dgwave::room {
namespace {

constexpr std::size_t most_branches = 12;

/// Lower admittances absorb less and so do higher ones. Real walls are on the low, hard side.
constexpr double best_conductance = 0.638;

/// What a value of nought is aimed at.
constexpr double least_absorption = 2e-4;

struct Goal {
  double frequency, absorption, tolerance;
  bool is_given;
};

std::vector<Goal> goals_of(const Absorption& table) {
  std::vector<Goal> goals;
  const auto add = [&](double frequency, double absorption, double looseness) {
    const double tolerance = std::min(0.03 * absorption + least_absorption, 0.008);
    goals.push_back({frequency, absorption, looseness * tolerance, looseness == 1});
  };
  const auto attainable = [](double absorption) {
    return std::clamp(absorption, least_absorption, most_absorption);
  };
  for (auto band = table.begin(); band != table.end(); ++band) {
    add(band->first, attainable(band->second), 1);
    const auto next = std::next(band);
    if (next == table.end()) break;
    const double ratio = next->first / band->first;
    const int parts = ratio > 1.5 ? 4 : 2;
    for (int part = 1; part < parts; ++part) {
      const double way = static_cast<double>(part) / parts;
      add(band->first * std::pow(ratio, way),
          std::lerp(attainable(band->second), attainable(next->second), way), 8);
    }
  }
  for (const double beyond : {1.41, 2.0, 4.0}) {
    add(table.begin()->first / beyond, attainable(table.begin()->second), 8 * beyond);
    add(table.rbegin()->first * beyond, attainable(table.rbegin()->second), 8 * beyond);
  }
  return goals;
}

double hard_conductance(double absorption) {
  return bisect(0, best_conductance, 1e-15,
                [&](double conductance) { return diffuse_absorption(conductance) < absorption; });
}

/// The unknowns are the conductance, then each branch's gain, lower and upper.
Resonators resonators_of(const Vector& logarithms) {
  Resonators wall{std::exp(logarithms[0])};
  for (std::size_t i = 1; i < logarithms.size(); i += 3)
    wall.branches.push_back(
        {std::exp(logarithms[i]), std::exp(logarithms[i + 1]), std::exp(logarithms[i + 2])});
  return wall;
}

class Adjustment {
 public:
  Adjustment(const std::vector<Goal>& goals, Vector start) : logarithms(std::move(start)), goals_(&goals) {}

  Vector logarithms;
  double cost = HUGE_VAL;

  void improve(int steps) {
    constexpr double longest_step = 1.5;
    Rows rows = linearised(logarithms);
    cost = cost_of(rows);
    for (int step = 0; step < steps && damping_ < 1e4; ++step) {
      Rows damped = rows;
      for (std::size_t i = 0; i < logarithms.size(); ++i)
        damped.emplace_back(logarithms.size() + 1)[i] = damping_;
      Vector trial = least_squares(damped);
      for (std::size_t i = 0; i < trial.size(); ++i)
        trial[i] = logarithms[i] + std::clamp(trial[i], -longest_step, longest_step);
      Rows next = linearised(trial);
      const double gain = cost - cost_of(next);
      damping_ = gain > 0 ? std::max(damping_ / 2, 0.05) : 3 * damping_;
      if (!(gain > 0)) continue;
      logarithms = std::move(trial);
      rows = std::move(next);
      cost -= gain;
      if (gain < 1e-4 * cost) break;
    }
  }

 private:
  static double cost_of(const Rows& rows) {
    double sum = 0;
    for (const Vector& row : rows) sum += row.back() * row.back();
    return sum;
  }

  /// For each wish, its slopes by the unknowns and then what it lacks.
  [[nodiscard]] Rows linearised(const Vector& at) const {
    constexpr double softest = 1.5 * best_conductance, sharpest = 5;
    const Resonators wall = resonators_of(at);
    Rows rows;
    for (const Goal& goal : *goals_) {
      const Complex admittance = wall.admittance(goal.frequency);
      const double absorption = diffuse_absorption(admittance);
      const double nudge = 1e-6 * std::abs(admittance);
      const Complex slope = Complex(diffuse_absorption(admittance + nudge) - absorption,
                                    absorption - diffuse_absorption(admittance + Complex(0, nudge))) /
                            (nudge * goal.tolerance);
      std::vector<Complex> changes{wall.conductance};
      for (const auto& [gain, lower, upper] : wall.branches) {
        const Complex share = 1.0 / Complex(1, goal.frequency / upper - lower / goal.frequency);
        const Complex turned = Complex(0, gain) * share * share;
        changes.insert(changes.end(),
                       {gain * share, turned * lower / goal.frequency, turned * goal.frequency / upper});
      }
      const auto add = [&](Complex factor, double lack) {
        Vector& row = rows.emplace_back();
        for (const Complex& change : changes) row.push_back((factor * change).real());
        row.push_back(lack);
      };
      add(slope, (goal.absorption - absorption) / goal.tolerance);
      if (std::abs(admittance) > softest)
        add(3.0 * std::conj(admittance) / std::abs(admittance), 3 * (softest - std::abs(admittance)));
    }
    // A resonance could hide between two goals.
    for (std::size_t i = 1; i < at.size(); i += 3) {
      const double excess = at[i + 1] - at[i + 2] - 2 * std::log(sharpest);
      if (excess <= 0) continue;
      Vector& row = rows.emplace_back(at.size() + 1);
      row[i + 1] = 5;
      row[i + 2] = -5;
      row.back() = -5 * excess;
    }
    return rows;
  }

  const std::vector<Goal>* goals_;
  double damping_ = 3;
};

/// The given goals that a wall misses, the worst first.
std::vector<Goal> missed_by(const Resonators& wall, std::vector<Goal> goals) {
  const auto miss = [&](const Goal& goal) {
    return std::abs(diffuse_absorption(wall.admittance(goal.frequency)) - goal.absorption) / goal.tolerance;
  };
  std::erase_if(goals, [&](const Goal& goal) { return !goal.is_given || miss(goal) <= 1; });
  std::sort(goals.begin(), goals.end(), [&](const Goal& a, const Goal& b) { return miss(a) > miss(b); });
  return goals;
}

}  // namespace

Absorption scaled(const Absorption& table, const Absorption& factors) {
  const auto value_at = [](const Absorption& of, double frequency) {
    const auto after = of.lower_bound(frequency);
    if (after == of.begin()) return after->second;
    const auto before = std::prev(after);
    if (after == of.end()) return before->second;
    return std::lerp(before->second, after->second,
                     std::log(frequency / before->first) / std::log(after->first / before->first));
  };
  Absorption product = table;
  product.insert(factors.begin(), factors.end());
  for (auto& [frequency, value] : product)
    value = std::min(value_at(table, frequency) * value_at(factors, frequency), most_absorption);
  return product;
}

double diffuse_absorption(Complex admittance) {
  const double g = admittance.real();
  const double b = admittance.imag();
  if (g <= 0) return 0;
  const double square = std::norm(admittance);
  const double angle_over_b = std::abs(b) > 1e-9 * g ? std::atan(b / (square + g)) / b : 1 / (square + g);
  return 8 * g * (1 - g * std::log1p((1 + 2 * g) / square) + (g * g - b * b) * angle_over_b);
}

Complex Resonators::admittance(double frequency) const {
  Complex sum = conductance;
  for (const auto& [gain, lower, upper] : branches)
    sum += gain / Complex(1, frequency / upper - lower / frequency);
  return sum;
}

Resonators resonators_for(const Absorption& table) {
  constexpr std::size_t places_tried = 3;
  const std::vector<Goal> goals = goals_of(table);
  Adjustment best(goals, {std::log(hard_conductance(goals.front().absorption))});
  best.improve(30);
  for (std::size_t branches = 0; branches < most_branches; ++branches) {
    std::vector<Goal> missed = missed_by(resonators_of(best.logarithms), goals);
    if (missed.empty()) break;
    missed.resize(std::min(missed.size(), places_tried));
    Adjustment leader(goals, {});
    for (const Goal& goal : missed) {
      // Low-pass, high-pass, and resonances at and beside the band.
      for (const auto& [lower, upper] : {std::pair(0.01, 1.0), {1, 100}, {2, 0.5}, {1.4, 0.35}, {2.8, 0.7}}) {
        Adjustment trial(goals, best.logarithms);
        for (const double value :
             {0.3 * hard_conductance(goal.absorption), lower * goal.frequency, upper * goal.frequency})
          trial.logarithms.push_back(std::log(value));
        trial.improve(12);
        if (trial.cost < leader.cost) leader = trial;
      }
    }
    leader.improve(100);
    if (!(leader.cost < 0.97 * best.cost)) break;
    best = leader;
  }
  return resonators_of(best.logarithms);
}

}  // namespace dgwave::room
