// Media in which a PML amplifies waves whose energy leaves while their phase comes in (Becache, Fauqueux and
// Joly, J. Comput. Phys. 188, 2003). Such a wave grows at the PML's rate times its backwardness, and plain
// damping outweighs that.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// The part of its rate that the PML on one side needs as plain damping. Only anisotropic media and plasmons
/// need any.
double backward_share(const Scene& scene, int side);

}  // namespace dgwave
