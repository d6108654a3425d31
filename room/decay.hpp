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

/// Decay times and the centre time are in seconds, clarities and the strength in dB, and the rest are
/// fractions.
enum Figure { edt, t20, t30, c80, d50, c50, ts, strength, lateral_fraction, figure_count };
constexpr std::array<const char*, figure_count> figure_names{"EDT", "T20", "T30", "C80", "D50",
                                                             "C50", "Ts",  "G",   "LF"};
constexpr std::array<const char*, figure_count> figure_units{"s", "s", "s", "dB", "1", "dB", "s", "dB", "1"};

struct Decay {
  /// Schroeder's: the energy still to come at each sample, in dB of all.
  Vector curve;
  /// How far that falls within the response, in dB.
  double range = 0;
  /// NaN where the response cannot tell: since it ends too soon, or dies too fast for the band's filter.
  std::array<double, figure_count> figures{};
  bool ends_too_soon = false, dies_too_fast = false;
};

/// Of a response that is relative to the source's free field at 1 m, in that dimension. It has no lateral
/// fraction.
Decay decay_in(const Band& band, std::span<const double> response, double rate, int dim = 3);

/// As Decay::range, which is all that a run needs to know whether it may end.
double decay_range(const Band& band, std::span<const double> response, double rate);

/// `lateral` is what a figure-of-eight microphone hears whose null points at the source. NaN if they end too
/// soon.
double lateral_fraction_in(const Band& band, std::span<const double> response,
                           std::span<const double> lateral, double rate);

}  // namespace dgwave::room
