// From the pressure that a source's signal causes at a receiver to the room's impulse response there.
//
// The response is relative to the source's own free field at 1 m, so direct sound from r metres is a unit
// impulse over r (in 2D, over its root). It is band-limited: a causal high-pass takes off the static pressure
// of a closed room, and a low-pass without delay all that lies above the highest frequency.
#pragma once

#include <functional>
#include <optional>

#include "room/surface.hpp"

namespace dgwave::room {

using TimeFunction = std::function<double(double)>;

struct Air {
  double temperature, humidity, pressure;  // in degrees Celsius, percent and Pa

  /// ISO 9613-1, in nepers a metre.
  [[nodiscard]] double attenuation(double frequency) const;
};

struct Options {
  double max_frequency;
  int rate;
  int bands_an_octave;
  bool ambisonics;
  std::optional<Air> air;
  bool is_up_given = false;
  int up = 2;  // the vertical axis

  /// What the mesh is sized for. Where no band reaches `max_frequency` it lies up to 8% lower, which doubles
  /// the elements' damping there and shows in no figure.
  [[nodiscard]] double resolved_frequency() const;
};

struct Emission {
  TimeFunction volume_velocity;
  int dim;
  Fluid fluid;
};

class Deconvolution {
 public:
  /// For traces from t = 0 to `end`.
  Deconvolution(const Options& options, const Emission& emission, double end);

  /// As many samples as `end` holds. Those that the trace cannot tell, since the source took time to emit,
  /// fade to zero.
  [[nodiscard]] Vector response(const TimeFunction& pressure) const;

  /// The samples before that fade.
  [[nodiscard]] std::size_t sound_samples() const;
  /// When the source has emitted nearly all.
  [[nodiscard]] double emission_end() const { return emission_end_; }
  /// The signal's spectrum at its weakest in the bands, over that at its strongest.
  [[nodiscard]] double weakest() const { return weakest_; }

 private:
  [[nodiscard]] std::vector<Complex> transform(const TimeFunction& function) const;
  [[nodiscard]] double frequency(std::size_t bin) const;
  [[nodiscard]] Vector after_air(const std::vector<Complex>& spectrum) const;

  Options options_;
  double speed_, end_;
  std::size_t samples_, padded_;
  double damping_;
  double emission_end_, weakest_ = 0;
  std::vector<Complex> filter_;  // by bin, up to the last that is not zero
};

}  // namespace dgwave::room
