// A group of faces as a surface with two sides.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// Faces are a link; where the mesh ends, one of the two is no_index.
struct SurfaceFace {
  Index behind, ahead;  // the normal points out of the first cell, into the second
  /// Of each side. The whole face of a mortar is listed with each of its pieces, and shared out between them.
  double behind_share = 1, ahead_share = 1;
};

struct Surface {
  std::vector<SurfaceFace> faces;
  bool closed = true;
};

/// The normal of each connected patch points out of what it encloses. That of an open patch points out of the
/// mesh if it is on its boundary, and else up the axis that it faces most.
Surface orient_surface(const Mesh& mesh, const std::vector<int>& groups);

}  // namespace dgwave
