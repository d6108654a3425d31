// The slowest waves in a cell are not always those of its medium.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// It refers to the scene.
class SlowestWaves {
 public:
  explicit SlowestWaves(const Scene& scene);

  /// Their phase speed. A solid has slower ones along its free faces, under a fluid, and bending it where it
  /// is thin.
  [[nodiscard]] double of(std::size_t cell, double frequency) const;

 private:
  const Scene& scene_;
  double surface_share_ = 1;         // of the speed of S waves
  std::vector<double> thicknesses_;  // by material, as a plate's with that volume and free area
};

/// The phase speed of a thin plate's bending waves, with a margin.
double bending_speed(double frequency, double thickness, double shear_speed);

}  // namespace dgwave
