// The figures of ISO 3382-1, from an impulse response.
#pragma once

#include <array>
#include <span>

#include "fitting/algebra.hpp"

namespace dgwave::room {

using namespace fitting;

/// Of IEC 61260, in Hz.
struct Band {
  double nominal, lower, upper;
};

/// The lower edge of the lowest band.
constexpr double lowest_frequency = 44.6;

/// The octaves, or thirds of them, that end at `top` or hardly above it.
std::vector<Band> bands_up_to(double top, int bands_an_octave);

/// Three times in seconds, clarity in dB, and definition as a fraction.
enum Figure { edt, t20, t30, c80, d50, figure_count };
constexpr std::array<const char*, figure_count> figure_names{"EDT", "T20", "T30", "C80", "D50"};
constexpr std::array<const char*, figure_count> figure_units{"s", "s", "s", "dB", "1"};

struct Decay {
  /// Schroeder's: the energy still to come at each sample, in dB of all.
  Vector curve;
  /// How far that falls within the response, in dB.
  double range = 0;
  /// NaN where the response cannot tell: since it ends too soon, or dies too fast for the band's filter.
  std::array<double, figure_count> figures{};
  bool ends_too_soon = false, dies_too_fast = false;
};

Decay decay_in(const Band& band, std::span<const double> response, double rate);

}  // namespace dgwave::room
