// The affine map of one cell.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// Weights of a cell's vertices, summing to one; the last is zero in 2D.
using Barycentric = std::array<double, 4>;

struct CellGeometry {
  std::array<Point, 4> gradients;  // of the barycentric coordinates; -gradients[f] points out of face f
  double measure;                  // volume or area
  bool right_handed;
};

CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell);

Point position_of(const Mesh& mesh, std::size_t cell, const Barycentric& weights);
Barycentric barycentric_of(const Mesh& mesh, std::size_t cell, const Point& point);
Point cell_centre(const Mesh& mesh, std::size_t cell);

/// `face` is 4 x cell + face, here and below.
Point face_centre(const Mesh& mesh, std::size_t face);
double distance_to_face(const Mesh& mesh, std::size_t face, const Point& point);

double mean_edge(const Mesh& mesh, std::size_t cell);

/// "element 17 at (1, 2, 3)", by its number in the file.
std::string describe_cell(const Mesh& mesh, std::size_t cell);

}  // namespace dgwave
