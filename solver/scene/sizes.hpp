// The element sizes that `accuracy` wants of a mesher.
#pragma once

#include "mesh/import.hpp"
#include "solver/scene/accuracy.hpp"

namespace dgwave {

struct SizeChoice {
  std::vector<double> sizes;  // by material; infinite for one that needs no limit
  std::vector<Refinement> refinements;
};

/// From any mesh of the geometry. Cells whose order is left open count as `free_order`, or else the usual
/// one.
SizeChoice choose_sizes(const Scene& scene, const SizeLimits& limits, std::optional<int> free_order = {});

/// The same for the widths of cells in flat layers, whose heights keep to the sizes above.
SizeChoice choose_widths(const Scene& scene, const SizeLimits& limits);

}  // namespace dgwave
