// A source along a line or over a rectangle, as the points of a quadrature.
#pragma once

#include "solver/space/space.hpp"

namespace dgwave {

/// Calls `visit(point, length or area)` for those that lie in the mesh. They are so dense that the rule need
/// not know where elements end. Refuses a count above its limit.
void for_points_of(const Extent& extent, const Space& space, const std::string& key,
                   const std::function<void(const Point&, double)>& visit);

}  // namespace dgwave
