// The reference element of one shape and order, as plain arrays.
#pragma once

#include <vector>

#include "kernels/cubature/layout.hpp"

namespace dgwave {

Shape make_shape(Equation equation, int dim, int order, Precision precision,
                 CellShape cell = CellShape::simplex, bool anisotropic = false);

/// Of a row-major matrix.
std::vector<double> transposed(const std::vector<double>& matrix, std::size_t columns);

/// Matrices of the reference element, row-major. A hexahedron has no `lift` and no `mass_root`, and its
/// `derivative` is that along one line.
struct ElementMatrices {
  std::vector<double> derivative;  // [dim][node][node], by barycentric coordinates 1 ... dim
  std::vector<double> lift;        // [face][node][face node], for a unit gradient across the face
  std::vector<double>
      mass_root;  // [node][node]: the upper triangular R with R^T R the mass, for unit measure
  std::vector<int>
      face_nodes;  // [face][face node]; both sides of a face list its nodes alike, but for a turn
  // Of a hexahedron. Weights sum to one.
  std::vector<double> line_points{}, line_weights{}, node_weights{};
};

/// Of the reference element, row-major. Weights sum to one. A hexahedron's points are its nodes, and it has
/// only the weights and `face_values`.
struct CubatureMatrices {
  std::vector<double> weights, face_weights;
  std::vector<double> values;        // [point][node]
  std::vector<double> lower_values;  // [point][node of one order less], times the order
  std::vector<double> face_values;   // [face point][face node]
  std::vector<double> inverse_mass;
  std::vector<double> projection;  // [node][point]
  // Each of these gives the values at the points of a projection:
  std::vector<double> lift;       // [point][face][face node], of a polynomial on the faces
  std::vector<double> strong;     // [point][point], of a function
  std::vector<double> weak;       // [point][dim][point], of its derivative, integrated by parts
  std::vector<double> face_lift;  // [point][face][face point], of a function on the faces

  [[nodiscard]] PointCounts counts() const {
    return {static_cast<int>(weights.size()), static_cast<int>(face_weights.size())};
  }
};

struct ElementType {
  Shape shape{};
  ElementMatrices matrices;
  CubatureMatrices cubature{};  // empty where nothing needs it
  /// [point][node], at the points of peak maps, which are as many as the nodes. A hexahedron's are of one
  /// line.
  std::vector<double> lattice_values{};
};

}  // namespace dgwave
