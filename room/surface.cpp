#include "room/surface.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "core/lists.hpp"
#include "fitting/passive_fit.hpp"

namespace dgwave::room {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// rho c / Z, by the transmission lines of the gap and the layer.
Complex admittance_of(const Porous& layer, double speed, double frequency) {
  const double ratio = 1e3 * frequency / layer.flow_resistivity;
  const double in_air = two_pi * frequency / speed;
  const Complex own = 1.0 / (1.0 + Complex(5.50, -8.43) * std::pow(ratio, -0.632));
  const Complex wavenumber = in_air * (1.0 + Complex(7.81, -11.41) * std::pow(ratio, -0.618));
  const Complex behind(0, std::tan(in_air * layer.air_gap));
  const Complex across = std::tanh(Complex(0, 1) * wavenumber * layer.thickness);
  return own * (behind + own * across) / (own + behind * across);
}

/// The last row at or below each frequency.
std::vector<double> rows_near(const ImpedanceTable& table, const std::vector<double>& frequencies) {
  std::set<double> rows;
  for (const double frequency : frequencies) {
    if (const auto after = table.upper_bound(frequency); after != table.begin())
      rows.insert(std::prev(after)->first);
  }
  return {rows.begin(), rows.end()};
}

}  // namespace

std::vector<double> grid_to(double top) {
  constexpr int steps = 60;
  constexpr double span = 200;
  std::vector<double> grid;
  for (int i = 0; i < steps; ++i)
    grid.insert(grid.end(), {top * (i + 1) / steps, top * std::pow(span, -(i + 1.0) / steps)});
  std::sort(grid.begin(), grid.end());
  return grid;
}

Target::Target(const Surface& surface, Fluid fluid) : surface_(&surface), fluid_(fluid) {
  if (const auto* table = std::get_if<Absorption>(surface_)) resonators_ = resonators_for(*table);
}

Complex Target::model(double frequency) const {
  const auto of_impedance = [&](Complex impedance) {
    return -cayley(impedance / (fluid_.density * fluid_.speed));
  };
  if (const auto* value = std::get_if<double>(surface_)) return of_impedance(*value);
  if (const auto* layer = std::get_if<Porous>(surface_))
    return cayley(admittance_of(*layer, fluid_.speed, frequency));
  const auto* table = std::get_if<ImpedanceTable>(surface_);
  if (table == nullptr) return cayley(resonators_.admittance(frequency));

  const auto row = [&](const auto& at) {
    return of_impedance({std::max(at->second.real(), 0.0), at->second.imag()});
  };
  const auto after = table->lower_bound(frequency);
  if (after == table->begin()) return row(after);
  const auto before = std::prev(after);
  if (after == table->end()) return row(before);
  return row(before) +
         (frequency - before->first) / (after->first - before->first) * (row(after) - row(before));
}

Complex Target::reflection(double frequency) const {
  const Complex value = model(frequency);
  return value / std::max(1.0, std::abs(value));
}

/// A hard wall's small loss sets a room's decay, so it is wanted to a part of itself.
double Target::tolerance(double frequency) const {
  const double loss = 1 - std::abs(model(frequency));
  if (std::holds_alternative<Absorption>(*surface_)) return std::clamp(0.02 * loss, 3 * passive_margin, 5e-3);
  // No passive wall can follow Miki's where that gives energy, at the low end.
  return std::clamp(0.02 * loss, 3e-4, 1e-3) + 2 * std::max(-loss, 0.0);
}

std::vector<double> Target::known_frequencies(double top) const {
  if (const auto* bands = std::get_if<Absorption>(surface_))
    return transformed(*bands, &Absorption::value_type::first);
  const auto* table = std::get_if<ImpedanceTable>(surface_);
  return table == nullptr ? grid_to(top) : rows_near(*table, grid_to(top));
}

Rational Target::fit(double top, double fastest) const {
  if (std::holds_alternative<double>(*surface_)) return {model(top).real()};
  constexpr double loosest = 1000;
  std::vector<Sample> samples;
  const auto add = [&](double frequency, double looseness) {
    samples.push_back({frequency / top, reflection(frequency), looseness * tolerance(frequency)});
  };
  const auto* table = std::get_if<ImpedanceTable>(surface_);
  // A loose hold above the band keeps the fit near passive by itself.
  const auto looseness = [&](double frequency) {
    return std::clamp(std::pow(frequency / top, 8), 1.0, loosest);
  };
  std::vector<double> grid = grid_to(top);
  for (int step = 1; step <= 16; ++step) grid.push_back(top * std::pow(2, step / 8.0));
  if (table == nullptr) {
    for (const double frequency : grid) add(frequency, looseness(frequency));
  } else {
    for (const double frequency : rows_near(*table, grid)) add(frequency, looseness(frequency));
    for (const double frequency : grid) add(frequency, loosest);
  }
  return passive_fit(samples, fastest / (two_pi * top)).quickened(two_pi * top);
}

}  // namespace dgwave::room
