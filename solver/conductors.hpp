#pragma once

#include "solver/media.hpp"

namespace dgwave {

/// By material, whether it is taken for a perfect conductor, of which `warnings` then tells. That is so where
/// fields diffuse, in the whole run, only a small part of an element into it: no step would resolve them
/// there, and its surface impedance is negligible at every frequency that the mesh carries.
std::vector<bool> find_perfect_conductors(const Model& model, const Mesh& mesh, const Assignment& assignment,
                                          const Media& media, std::vector<Warning>& warnings);

}  // namespace dgwave
