// Bends the simplices of a mesh onto the curved walls of another, whose straight faces it follows.
#pragma once

#include <optional>

#include "mesh/mesh.hpp"

namespace dgwave {

/// `straight` has bricks. None if one of those would have to bend, or a cell would be squeezed too far.
std::optional<Mesh> curved_like(const Mesh& straight, const Mesh& curved);

}  // namespace dgwave
