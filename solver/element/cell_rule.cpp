#include "solver/element/cell_rule.hpp"

namespace dgwave {
namespace {

std::vector<Barycentric> on_every_face(int dim, int order) {
  std::vector<Barycentric> points;
  for (int face = 0; face <= dim; ++face) {
    for (const Barycentric& on_face : compact_rule(dim - 1, order).points) {
      Barycentric& point = points.emplace_back();
      for (int i = 0; i < dim; ++i) point[i < face ? i : i + 1] = on_face[i];
    }
  }
  return points;
}

}  // namespace

CellRule::CellRule(const Mesh& mesh, const ReferenceElement& element, int order)
    : dim_(mesh.dim),
      matrices_(element.cubature_matrices()),
      inside_(mesh, compact_rule(mesh.dim, order).points),
      on_faces_(mesh, on_every_face(mesh.dim, order)) {}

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
                      -dim_ * weight * geometry.measure * geometry.gradients[face_of(face)]});
  }
  return points;
}

}  // namespace dgwave
