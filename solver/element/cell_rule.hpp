// A cubature rule for a mesh's cells and their faces, exact to twice the order on straight ones.
#pragma once

#include "solver/element/quadrature.hpp"
#include "solver/element/reference_element.hpp"

namespace dgwave {

struct FacePoint {
  Point position;
  Point normal;  // out of the cell, times the area that the point stands for
};

class CellRule {
 public:
  CellRule(const Mesh& mesh, const ReferenceElement& element, int order);

  [[nodiscard]] const CubatureMatrices& matrices() const { return matrices_; }
  [[nodiscard]] const CellSampler& inside() const { return inside_; }
  /// [face][face point]
  [[nodiscard]] const CellSampler& on_faces() const { return on_faces_; }

  [[nodiscard]] double measure(std::size_t cell) const;
  /// `face` is a link. Its two sides list the same points.
  [[nodiscard]] std::vector<FacePoint> points_of(std::size_t face) const;

 private:
  int dim_;
  CubatureMatrices matrices_;
  CellSampler inside_, on_faces_;
};

}  // namespace dgwave
