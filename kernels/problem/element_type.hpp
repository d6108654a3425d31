// The reference element of one shape and order, as plain arrays.
#pragma once

#include <vector>

#include "kernels/cubature/layout.hpp"

namespace dgwave {

Shape make_shape(Equation equation, int dim, int order, Precision precision);

/// Matrices of the reference simplex, row-major.
struct ElementMatrices {
  std::vector<double> derivative;  // [dim][node][node], by barycentric coordinates 1 ... dim
  std::vector<double> lift;        // [face][node][face node], for a unit gradient across the face
  std::vector<double>
      mass_root;                // [node][node]: the upper triangular R with R^T R the mass, for unit measure
  std::vector<int> face_nodes;  // [face][face node]; both sides of a face list its nodes alike
};

/// Of the reference simplex, row-major. Weights sum to one.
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
  /// [point][node], at the points of peak maps, which are as many as the nodes.
  std::vector<double> lattice_values{};
  /// [other type][its face node][face node]: a trace as the other type sees it. Its own entry is empty.
  std::vector<std::vector<double>> trace_maps{};
};

}  // namespace dgwave
