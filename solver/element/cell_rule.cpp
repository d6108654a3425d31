#include "solver/element/cell_rule.hpp"

namespace dgwave {
namespace {

std::vector<CellPoint> on_every_face(const Shape& shape) {
  std::vector<CellPoint> points;
  for (int face = 0; face < shape.faces; ++face) {
    for (const CellPoint& point : element_rule(shape.cell, shape.dim - 1, shape.order).points)
      points.push_back(topology_of(shape.cell, shape.dim).on_face(face, point));
  }
  return points;
}

}  // namespace

CellRule::CellRule(const Mesh& mesh, const ReferenceElement& element, const Shape& shape)
    : face_ratio_(topology_of(shape.cell, shape.dim).face_ratio()),
      matrices_(element.cubature_matrices()),
      inside_(mesh, shape.cell, element_rule(shape.cell, shape.dim, shape.order).points),
      on_faces_(mesh, shape.cell, on_every_face(shape)) {}

double CellRule::measure(std::size_t cell) const {
  double sum = 0;
  for (std::size_t i = 0; i < inside_.size(); ++i)
    sum += matrices_.weights[i] * inside_.geometry(cell, i).measure;
  return sum;
}

std::vector<FacePoint> CellRule::points_of(std::size_t face) const {
  std::vector<FacePoint> points;
  for (const double weight : matrices_.face_weights) {
    const std::size_t at = face_of(face) * matrices_.face_weights.size() + points.size();
    const CellGeometry geometry = on_faces_.geometry(cell_of(face), at);
    points.push_back({on_faces_.position(cell_of(face), at),
                      -face_ratio_ * weight * geometry.measure * geometry.gradients[face_of(face)]});
  }
  return points;
}

}  // namespace dgwave
