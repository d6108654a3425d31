// How far the mesh of a surface model lies from the model.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

struct ModelMeasures {
  double volume = 0;
  std::vector<double> areas;  // by the number of a group; a sheet counts on each side
};

/// Of a mesh that has a ModelRecord.
ModelMeasures model_measures(const Mesh& mesh);

/// In words, the changes that a room's figures would show: over 0.5% of the volume, or over 5% of a material
/// if that is 0.5% of all walls too.
std::vector<std::string> large_changes(const Mesh& mesh);

}  // namespace dgwave
