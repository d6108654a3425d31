#pragma once

#include "solver/scene/scene.hpp"
#include "solver/signals/drives.hpp"

namespace dgwave {

/// If any medium or wall has a loss, the scene has the band of the drives and the initial fields, or else the
/// `earlier` one, and its media have their speeds there.
Scene make_scene(const Model& model, const Mesh& mesh, std::vector<Point> periods,
                 const std::vector<Drive>& drives, const LossBand& earlier = {}, bool point_samples = false);

}  // namespace dgwave
