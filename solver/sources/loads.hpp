// Sources and driven walls as vectors on elements.
#pragma once

#include "kernels/problem/loads.hpp"
#include "solver/incidence/incidence.hpp"
#include "solver/space/assembly.hpp"

namespace dgwave {

/// One column of the signal table.
struct Excitation {
  const Drive* drive;
  double delay = 0;
  bool is_rate = drive->is_rate;  // the loads take its derivative
  double load_norm = 0;           // at least sqrt(2 x energy) of its loads, scaled

  /// Scaled to a peak of about one.
  [[nodiscard]] double at(double time) const { return drive->at(time - delay) / unit(); }
  [[nodiscard]] double unit() const { return drive->analysis.peak > 1e-200 ? drive->analysis.peak : 1; }
};

/// For a unit of flow of one. Also lists the signals that the loads number.
Loads make_loads(const Space& space, const Assembly& assembly, std::span<const Source> sources,
                 const std::vector<Drive>& drives, const Incidence& incidence,
                 std::vector<Excitation>& excitations);

}  // namespace dgwave
