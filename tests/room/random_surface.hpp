#pragma once

#include <random>

#include "room/surface.hpp"

namespace dgwave {

/// Of any kind, with its features within a decade or so of `frequency`. Some tables are noisy, or not causal.
inline room::Surface random_surface(std::mt19937& random, double frequency, room::Fluid fluid) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto decades = [&](double count) { return std::pow(10, between(-count, count)); };
  const double wavelength = fluid.speed / frequency;
  const auto kind = random() % 5;
  if (kind == 0)
    return room::Porous{50 * frequency * decades(1), 0.1 * wavelength * decades(1),
                        wavelength * between(0, 0.5)};
  if (kind == 1) {
    room::Absorption table;
    for (int octave = -4; octave <= 2; ++octave)
      table[std::ldexp(frequency, octave)] = std::pow(between(0, 1.02), 3);
    return table;
  }
  const double resistance = 0.3 * decades(2);
  const double mass = decades(1.5);
  const double spring = decades(1.5);
  room::ImpedanceTable table;
  for (int row = 1; row <= 200; ++row) {
    const double part = row / 40.0;
    const fitting::Complex value(resistance, (kind == 2 ? -1 : 1) * (mass * part - spring / part));
    table[part * frequency] =
        fluid.density * fluid.speed * value * fitting::Complex(1, kind == 3 ? between(-0.1, 0.1) : 0);
  }
  return table;
}

}  // namespace dgwave
