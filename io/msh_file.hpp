#pragma once

#include "core/files.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// As MSH 2.2, in metres, with its groups. Refuses a curved mesh.
void write_msh(const Mesh& mesh, const Path& file);

}  // namespace dgwave
