// What pictures need beside the fields.
#pragma once

#include "core/files.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// Writes setup.vtu, with walls, interfaces, sources and receivers, and the script that shows a run in
/// ParaView.
void write_scene(const Space& space, const Path& directory);

}  // namespace dgwave
