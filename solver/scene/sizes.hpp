// The element sizes that `accuracy` wants of a mesher.
#pragma once

#include "mesh/import.hpp"
#include "solver/scene/accuracy.hpp"

namespace dgwave {

struct SizeChoice {
  std::vector<double> sizes;  // by material; infinite for one that needs no limit
  std::vector<Refinement> refinements;
};

/// From any mesh of the geometry.
SizeChoice choose_sizes(const Scene& scene, const std::vector<Drive>& drives);

}  // namespace dgwave
