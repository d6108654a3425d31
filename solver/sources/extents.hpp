// A source along a line or over a rectangle, as the points of a quadrature.
#pragma once

#include "solver/space/space.hpp"

namespace dgwave {

using ExtentVisitor = std::function<void(const Location&, double)>;

/// Calls `visit` with each that lies in the mesh, and its length or area. They are so dense that the rule
/// need not know where elements end. An extent that meets a side at a right angle goes on through the PML's
/// added cells. Refuses a count above its limit.
void for_points_of(Extent extent, const Space& space, const std::string& key, const ExtentVisitor& visit);

}  // namespace dgwave
