// From a modeller's file to a mesh, at a tolerance that keeps its volume and areas.
#pragma once

#include <functional>

#include "mesh/import.hpp"

namespace dgwave {

/// `vet` is as in generation.hpp.
Mesh mesh_of_model(const MeshFile& file, const std::function<void(int, double)>& vet);

double model_work_with_bricks(const MeshFile& file, const std::function<void(int, double)>& vet);

}  // namespace dgwave
