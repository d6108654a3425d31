// A cubature rule for a mesh's cells and their faces: that of quadrature.hpp's element_rule.
#pragma once

#include "mesh/geometry.hpp"
#include "solver/element/quadrature.hpp"
#include "solver/element/reference_element.hpp"

namespace dgwave {

struct FacePoint {
  Point position;
  Point normal;  // out of the cell, times the area that the point stands for
};

class CellRule {
 public:
  CellRule(const Mesh& mesh, const ReferenceElement& element, const Shape& shape);

  [[nodiscard]] const CubatureMatrices& matrices() const { return matrices_; }
  [[nodiscard]] const CellSampler& inside() const { return inside_; }
  /// [face][face point]
  [[nodiscard]] const CellSampler& on_faces() const { return on_faces_; }

  [[nodiscard]] double measure(std::size_t cell) const;
  /// `face` is a link.
  [[nodiscard]] std::vector<FacePoint> points_of(std::size_t face) const;

 private:
  int face_ratio_;
  CubatureMatrices matrices_;
  CellSampler inside_, on_faces_;
};

}  // namespace dgwave
