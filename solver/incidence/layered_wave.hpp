// A pulse in a stack, as a sum of a few signals with a state at each point, which is what loads can take.
//
// Within a box the size of an element, the field at any frequency is nearly a fixed combination of those at a
// few frequencies, which a pivoted Gram-Schmidt process picks (an interpolative decomposition). The states
// are the fields at those, and the signals are the Fourier sums of the combinations. Boxes side by side
// differ by a delay alone.
#pragma once

#include <deque>

#include "solver/incidence/surroundings.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

/// A part of a field: state x the drive's signal, delayed. The state is in SI units.
struct WaveTerm {
  const Drive* drive;
  double delay;
  PointState state;
};

class LayeredWave {
 public:
  /// The incident wave is `state` x the drive's signal at t - slowness . (x - origin). It refers to the space
  /// and the surroundings.
  LayeredWave(const Space& space, const Surroundings& surroundings, const Drive& drive,
              const PointState& state, const Point& slowness, const Point& origin);

  /// At a point of a cell that lies in a layer. A first call for each cell's height takes time, and must be
  /// the only one running.
  void append_terms(std::size_t cell, const Point& point, std::vector<WaveTerm>& terms) const;

  /// Before which, relative to the signal, next to nothing reaches a point; and after which next to nothing
  /// is left in the mesh.
  [[nodiscard]] double first_delay(const Point& point) const;
  [[nodiscard]] double last_delay() const { return last_delay_; }

 private:
  struct Line {
    Complex amplitude;  // of the signal
    std::size_t bin;
    StackWaves waves;
  };
  /// The box at one height, around the origin's lateral place.
  struct Tier {
    std::vector<std::pair<std::size_t, int>> picks;  // lines, and 0 or 1 for the real or imaginary part
    std::deque<Drive> drives;
  };

  /// With signals that repeat after so many samples. Tells whether the echoes have died away by then.
  bool transform(std::size_t count);
  [[nodiscard]] std::vector<double> signal_of(const std::vector<Complex>& factors) const;
  [[nodiscard]] Tier tier_at(std::size_t layer, long number) const;

  const Space& space_;
  const Surroundings& surroundings_;
  const Drive* drive_;
  PointState state_;
  Point slowness_, lateral_, origin_;
  double band_, interval_, thickness_ = 0, breadth_ = 0;  // the last two are a box's, in metres and seconds
  Interval heard_{};                                      // of the signal
  double first_time_ = 0, precursor_ = 0, last_delay_ = 0;
  std::size_t count_ = 0;
  std::vector<Line> lines_;
  mutable std::map<std::pair<std::size_t, long>, Tier> tiers_;
};

}  // namespace dgwave
