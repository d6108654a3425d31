#include "solver/absorber.hpp"

#include <numeric>

#include "solver/discretisation.hpp"

namespace dgwave {
namespace {
double knob(const char* name, double value) { return std::getenv(name) ? std::atof(std::getenv(name)) : value; }
}

double Absorber::profile(double depth) { static const double p = knob("XP", 2); return std::pow(depth, p); }

double Absorber::fastest() const {
  return knob("XF", 1.3) * (*std::max_element(stretches.begin(), stretches.end()) + shift + 3 * *std::max_element(decays.begin(), decays.end()));
}

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& /*warnings*/) {
  Absorber absorber;
  if (d.layer.empty()) return absorber;
  std::array<double, 6> speeds{};
  for (std::size_t cell = 0; cell < d.mesh.size(); ++cell) {
    for (int side = 0, sides = d.layer.sides_of(cell); sides != 0; ++side, sides >>= 1) {
      if (sides & 1) speeds[side] = std::max(speeds[side], d.medium(cell).speeds[0]);
    }
  }
  for (int side = 0; side < 6; ++side) {
    const double crossings = speeds[side] / d.model.pml->thickness * d.scales.time();
    absorber.stretches[side] = knob("XR", 16) * (knob("XP", 2) + 1) / 2 * crossings;
    absorber.decays[side] = d.model.pml->damping.value_or(knob("XG", 0)) * absorber.stretches[side];
    absorber.shift = std::max(absorber.shift, knob("XA", 0.1) * crossings);
  }
  return absorber;
}

}  // namespace dgwave
