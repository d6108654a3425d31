// From a modeller's file to a mesh, at a tolerance that keeps its volume and areas.
#pragma once

#include "mesh/import.hpp"

namespace dgwave {

Mesh mesh_of_model(const MeshFile& file, const ElementCheck& vet);

double model_work_with_bricks(const MeshFile& file, const ElementCheck& vet);

}  // namespace dgwave
