// Impedance walls. Of the wave p + Z u that meets one, R(s) times as much comes back as p - Z u. The constant
// part of R is a coupling, like that of any wall. The rest has a memory, which is stepped with the fields.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// One for each impedance wall and material that meet. `earlier` are those of the run that this one
/// continues.
std::vector<WallFit> fit_walls(const Discretisation& d, const std::vector<WallFit>* earlier,
                               std::vector<Warning>& warnings);

/// Gives their faces the couplings and the memory of the fits.
void attach_walls(Discretisation& d);

/// A fit beside its target, as reflection coefficients.
struct WallComparison {
  std::vector<double> frequencies;
  std::vector<room::Complex> target, fit;  // the latter stops at the end of the fit's band

  [[nodiscard]] double largest_error() const;
};

/// At the frequencies that the case gives, or else over the band.
WallComparison compare_at_given(const WallFit& fit);
WallComparison compare_over_band(const WallFit& fit);

}  // namespace dgwave
