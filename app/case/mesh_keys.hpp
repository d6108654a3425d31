// The keys of `mesh`, and the mesh that they make.
#pragma once

#include "app/case/schema.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

Key mesh_key();

/// Refuses keys that do not go together.
void vet_mesh_keys(const Json& mesh);

/// As far as the keys tell; a file may hold either.
CellShape cell_shape_of(const Json& mesh);

/// Of a box or of layers; nothing for a file.
std::optional<int> dimension_of(const Json& mesh);

/// `vet` hears the dimension and the number of elements as soon as they are known, and may refuse them.
Mesh mesh_from(const Json& mesh, const std::function<void(int, double)>& vet);

/// `sizes` for layers, made smaller in each region whose cells could not follow its surfaces to that error.
Json sizes_following_surfaces(Json mesh, Json sizes, double error);

}  // namespace dgwave
