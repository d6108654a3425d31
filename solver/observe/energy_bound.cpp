#include "solver/observe/energy_bound.hpp"

#include <algorithm>

namespace dgwave {

namespace {

double with_gain(double energy, double gain) { return std::pow(std::sqrt(2 * energy) + gain, 2) / 2; }

}  // namespace

void EnergyBound::add_work(double work, double gain, const EnergyMargins& margins) {
  // The power at a step's start misses what a load does to its own field, as when a moment jumps from rest.
  const bool by_norms = margins.by_norms || 4 * gain > std::sqrt(2 * bound);
  bound = by_norms ? with_gain(bound, gain) : std::max(0.0, bound + work + margins.work * std::abs(work));
}

bool EnergyBound::admits(double energy, double gain, const EnergyMargins& margins) {
  // The samples of the work lag by up to a step. The last term is for a signal so faint that its energy
  // underflows.
  if (!(energy <= margins.factor * with_gain(bound, gain) + margins.floor * peak + 1e-30)) return false;
  if (energy > margins.peak_factor * std::max(peak, with_gain(bound, gain)) + 1e-30) return false;
  if (margins.peak_factor == HUGE_VAL || energy <= with_gain(bound, gain)) peak = std::max(peak, energy);
  if (!margins.from_start) bound = std::min(bound, with_gain(energy, gain));
  return true;
}

}  // namespace dgwave
