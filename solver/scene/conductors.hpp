#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// By material, whether it is taken for a perfect conductor, of which `warnings` then tells. That is so where
/// fields diffuse, within `duration`, only a small part of an element into it: no step would resolve them
/// there, and its surface impedance is negligible at every frequency that the mesh carries.
std::vector<bool> find_perfect_conductors(const Scene& scene, double duration,
                                          std::vector<Warning>& warnings);

}  // namespace dgwave
