// A port's surface, divided far more finely than the mesh: into triangles, or in 2D segments.
#pragma once

#include "solver/space/space.hpp"

namespace dgwave {

struct PortPoint {
  Index face;
  CellPoint place;
  FacePoint at;  // its normal points out of the cell
};

struct PortSection {
  struct Piece {
    std::array<Index, 3> nodes;
    std::array<Point, 3> corners;
    std::array<CellPoint, 3> places;  // of the corners
    Index medium;
  };

  std::vector<PortPoint> points;  // [piece], at its centre
  std::vector<Piece> pieces;
  std::vector<Medium> media;
  std::size_t nodes = 0;
  /// Pairs of nodes between which the mode's tangential part is zero. In 2D each has one node twice.
  std::vector<std::array<Index, 2>> fixed_sides;
  Point normal{}, centre{};
  double area = 0, width = 0;  // the latter is the diagonal of its bounds
};

/// Of two fields at those points.
inline double integral_of_product(const std::vector<PortPoint>& points, const std::vector<Point>& one,
                                  const std::vector<Point>& other) {
  double sum = 0;
  for (std::size_t i = 0; i < one.size(); ++i) sum += norm(points[i].at.normal) * dot(one[i], other[i]);
  return sum;
}
inline double mean_product(const PortSection& section, const std::vector<Point>& one,
                           const std::vector<Point>& other) {
  return integral_of_product(section.points, one, other) / section.area;
}

/// A port's faces, on both sides if it lies inside the mesh. Refuses one that is not flat.
std::vector<Index> faces_of_port(const Space& space, const Port& port);

/// Some of those faces, as points alone.
PortSection sampled_section(const Space& space, const std::vector<Index>& faces);

/// A wave port's, with its pieces joined and its walls found. Inside the mesh it is the side away from the
/// nearer end.
PortSection guide_section(const Space& space, const Port& port);

}  // namespace dgwave
