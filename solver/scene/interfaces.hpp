// A sea floor, or another severe jump of a varying medium, is more than an element can average.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// The scene's mesh with faces along those jumps. None if it has them already, or is curved or has mortars.
std::optional<Mesh> mesh_following_jumps(const Model& model, const Mesh& mesh,
                                         const std::vector<Point>& periods);

}  // namespace dgwave
