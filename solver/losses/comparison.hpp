// A fit beside what the case asked for, for `check` and the report.
#pragma once

#include "solver/losses/fits.hpp"

namespace dgwave {

struct FitComparison {
  struct Curve {
    std::string name, unit;
    std::vector<double> target{}, fit{};

    /// The largest, relative to the target. A target near zero counts as 1e-4 of its largest value.
    [[nodiscard]] double error() const;
  };

  std::string key;  // of the material or the wall
  int poles;
  bool is_exact;
  std::vector<double> frequencies;
  std::vector<Curve> curves;
};

/// For each material with memory. One that varies is shown where its loss is greatest. Refuses a fit that is
/// far off, and warns of one that misses.
std::vector<FitComparison> compare_media(const Scene& scene, const MediaFits& fits,
                                         std::vector<Warning>& warnings);

}  // namespace dgwave
