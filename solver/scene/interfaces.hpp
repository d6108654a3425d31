// A sea floor, or another severe jump of a varying medium, is more than an element can average.
#pragma once

#include "solver/scene/scene.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

/// Gives the mesh faces along those jumps, and makes it finer where they bend or lie close together. Where
/// that fails, as on a mesh that is curved or has mortars, it refuses.
void follow_jumps(const Model& model, Mesh& mesh, const std::vector<Point>& periods,
                  const std::vector<Drive>& drives);

}  // namespace dgwave
