// How a mesh differs from the surface model that it was made from.
#pragma once

#include "app/json.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

Json model_json(const Mesh& mesh);

void print_model(const Json& model);

}  // namespace dgwave
