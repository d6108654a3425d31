// The map of one cell.
#pragma once

#include "mesh/lattice.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// Of a curved cell: those of the straight one that its map is like around one point.
struct CellGeometry {
  std::array<Point, 4> gradients;  // of the barycentric coordinates; -gradients[f] points out of face f
  double measure;                  // volume or area
  bool right_handed;
};

/// At its centre.
CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell);

/// Of the straight cell with the same corners.
CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell);

Point position_of(const Mesh& mesh, std::size_t cell, const Barycentric& weights);
/// For a point far outside a curved cell, some weight is merely far below zero.
Barycentric barycentric_of(const Mesh& mesh, std::size_t cell, const Point& point);
Point cell_centre(const Mesh& mesh, std::size_t cell);

/// `face` is a link, here and below.
Point face_centre(const Mesh& mesh, std::size_t face);
double distance_to_face(const Mesh& mesh, std::size_t face, const Point& point);

/// They hold the cell, and are tight if it is straight.
Bounds cell_bounds(const Mesh& mesh, std::size_t cell);
double mean_edge(const Mesh& mesh, std::size_t cell);

/// "element 17 at (1, 2, 3)", by its number in the file.
std::string describe_cell(const Mesh& mesh, std::size_t cell);

[[noreturn]] void refuse_fold(const Mesh& mesh, std::size_t cell, const Point& where);

/// The maps of many cells at the same points.
class CellSampler {
 public:
  CellSampler(const Mesh& mesh, std::vector<Barycentric> points);

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] Point position(std::size_t cell, std::size_t point) const;
  [[nodiscard]] CellGeometry geometry(std::size_t cell, std::size_t point) const;

 private:
  /// The offset from the straight cell, or its derivative by a coordinate from 1 on.
  [[nodiscard]] Point bend(std::size_t cell, std::size_t point, int by) const;

  const Mesh& mesh_;
  std::vector<Barycentric> points_;
  std::vector<std::array<double, 4>> shapes_;  // [point][node]
};

}  // namespace dgwave
