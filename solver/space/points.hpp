// Where sources and receivers lie in the mesh.
#pragma once

#include "kernels/problem/element_vectors.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// The degrees of the polynomials onto which a point's weights in a cell are projected.
using Smoothing = std::function<Degrees(std::size_t cell)>;

/// A hexahedron's highest Legendre polynomial has no slope at the inner nodes. It would not spread sideways,
/// and would carry the near field far along the source's row of elements.
Smoothing as_source(const Space& space);

/// What gives a field's value at a point, [cell][node]: a probe, or transposed, a load. A point on a face,
/// edge or vertex is shared by measure, which keeps a symmetric case symmetric, but never across a wall or
/// into a higher-numbered region. A part gives the terms of its own cells, and refuses nothing.
ElementVectors point_weights(const Space& space, const Point& point, const std::string& key,
                             const std::string& what, const Smoothing& smoothing);

/// The key and the name under which messages cite one point of a source.
std::pair<std::string, std::string> citation(const Source& source, const Emitter& emitter);

/// That of the lowest-numbered region. Refuses, under `key`, a point outside the mesh.
Medium medium_at(const Space& space, const Point& point, const std::string& key);

/// Of so many points, the first that no rank's part holds.
std::optional<std::size_t> first_outside(const Mesh& mesh, const Locator& locator, std::size_t count,
                                         const std::function<Point(std::size_t)>& point);

/// Refuses, as a run would, a source or a receiver outside the mesh.
void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator);

/// Refuses a source that has a point outside the mesh.
void require_inside(const Source& source, const Mesh& mesh, const Locator& locator);

}  // namespace dgwave
