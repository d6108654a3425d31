// The map of one cell.
#pragma once

#include "mesh/lattice.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// Where a cell's map is not affine: those of the cell that it is like around one point.
struct CellGeometry {
  std::array<Point, 6> gradients;  // of the height over each face; -gradients[f] points out of face f
  double measure;                  // volume or area
  bool right_handed;
};

/// At its centre.
CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell);

/// Of the straight cell with the same corners.
CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell);
CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell, const CellPoint& place);
Point straight_position(const Mesh& mesh, std::size_t cell, const CellPoint& place);
double straight_measure(const Mesh& mesh, std::size_t cell);

Point position_of(const Mesh& mesh, std::size_t cell, const CellPoint& place);
/// For a point far outside a cell that is not affine, the place is merely far outside too.
CellPoint place_of(const Mesh& mesh, std::size_t cell, const Point& point);
Point cell_centre(const Mesh& mesh, std::size_t cell);

/// `face` is a link, here and below.
Point face_centre(const Mesh& mesh, std::size_t face);
/// Its area, or in 2D its length, if it is flat.
double face_measure(const Mesh& mesh, std::size_t face);
/// The gradient of the height over it, at its centre.
Point inward_at(const Mesh& mesh, std::size_t face);
/// Its corners in turn around it: anticlockwise from outside, or in 2D with the cell on the left.
std::vector<Index> face_loop(const Mesh& mesh, std::size_t face);

/// They hold the cell, and are tight if it is straight.
Bounds cell_bounds(const Mesh& mesh, std::size_t cell);
double mean_edge(const Mesh& mesh, std::size_t cell);

/// Gmsh's size over a mean edge.
constexpr double size_of_edge(int dim) { return dim == 3 ? 0.76 : 1; }
/// That of the simplices which fill the coarsest quarter of the volume, as Gmsh counts it.
double coarse_size(const Mesh& mesh);

/// Whether it is a boundary, lies between regions or is in a group.
bool is_wall_or_interface(const Mesh& mesh, Index face);

/// "element 17 at (1, 2, 3)", by its number in the file.
std::string describe_cell(const Mesh& mesh, std::size_t cell);
/// The same by its number in the whole. All ranks call it.
std::string describe_in_whole(const Mesh& mesh, std::size_t number);

[[noreturn]] void refuse_fold(const Mesh& mesh, std::size_t cell, const Point& where);

/// The maps of many cells of one shape at the same points.
class CellSampler {
 public:
  CellSampler(const Mesh& mesh, CellShape shape, std::vector<CellPoint> points);

  [[nodiscard]] std::size_t size() const { return points_.size(); }
  [[nodiscard]] const CellPoint& place(std::size_t point) const { return points_[point]; }
  [[nodiscard]] Point position(std::size_t cell, std::size_t point) const;
  [[nodiscard]] CellGeometry geometry(std::size_t cell, std::size_t point) const;

 private:
  /// Some of the offset from the straight cell and its three derivatives.
  template <int First, int Count>
  [[nodiscard]] std::array<Point, Count> bends(std::size_t cell, std::size_t point) const;

  const Mesh& mesh_;
  std::vector<CellPoint> points_;
  std::vector<std::array<double, 4>> shapes_;  // [point][node]
};

}  // namespace dgwave
