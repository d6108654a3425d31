// Many points with histories of their own, at the cost of few. Within the band that the mesh carries, any
// history is a sum of one smooth step at even delays, so an element's points merge into one load for each.
#pragma once

#include "solver/signals/drives.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// It errs by less than 1e-3 at the top of that band, and far less below it.
class RateBasis {
 public:
  /// `typical` has the band of the histories.
  RateBasis(const Space& space, const Drive& typical);

  [[nodiscard]] double delay(long number) const { return spacing_ * static_cast<double>(number); }
  /// The number of the first delay in an emitter's history, and the weights from there on.
  [[nodiscard]] std::pair<long, std::vector<double>> weights_for(const Emitter& emitter) const;
  /// Replaces a drive's signal by the step. It keeps its band.
  void give_step_to(Drive& drive) const;

 private:
  double spacing_, end_;
};

}  // namespace dgwave
