// Continues a mesh straight outwards from sides of its bounding box.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// [side][slab]: in metres, from the mesh outwards. Sides are numbered as xmin, xmax ... zmax.
using SlabThicknesses = std::array<std::vector<double>, 6>;

/// Whether a point lies on a side of the bounding box, but for a file's rounding.
bool lies_on_side(const Bounds& bounds, int side, const Point& point);

/// Each face that lies on such a side gets a column of cells of its own shape, with its cell's groups.
/// Grouped faces that end on the side go on between the columns, and those on it move to the far end.
/// The result keeps the mesh's bounds. Periodic pairs must have been joined, and must be joined again.
Mesh extruded(const Mesh& mesh, const SlabThicknesses& slabs);

}  // namespace dgwave
