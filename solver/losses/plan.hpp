// Chooses how each material's loss is stepped.
#pragma once

#include "solver/losses/fits.hpp"

namespace dgwave {

/// `rates` are each cell's part of the operator's bound, per second.
FitPlan plan_fits(const Scene& scene, const Orders& orders, const std::vector<double>& rates,
                  std::vector<Warning>& warnings);

/// For a resumed run whose checkpoint holds no FitPlan.
FitPlan plan_of_unrecorded_fits(const Scene& scene, double first_end);

/// A few that span those of a material's cells; the first has the greatest loss.
std::vector<Medium> typical_media(const Scene& scene, Index material);

}  // namespace dgwave
