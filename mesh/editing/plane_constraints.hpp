#pragma once

#include "mesh/editing/simplex_mesh.hpp"

namespace dgwave {

/// The places that lie on the largest of some planes, leaving out any that is nearly parallel to those
/// before.
class PlaneConstraints {
 public:
  PlaneConstraints(const SimplexMesh& mesh, const std::vector<Index>& planes, const Point& near,
                   double least_sine)
      : nearest(near) {
    for (const Index number : planes) {
      const Plane& plane = mesh.planes[number];
      const Point across = along(plane.normal);
      if (norm(across) < least_sine) continue;
      nearest = nearest - plane.height(nearest) / dot(across, across) * across;
      normals_[count++] = normalised(across);
      if (count == mesh.dim) break;
    }
  }

  [[nodiscard]] Point along(Point way) const {
    for (int i = 0; i < count; ++i) way = way - dot(way, normals_[i]) * normals_[i];
    return way;
  }

  Point nearest;
  int count = 0;

 private:
  std::array<Point, 3> normals_{};
};

}  // namespace dgwave
