#include "solver/ports/projection.hpp"

namespace dgwave {
namespace {

/// [face node][piece]: the integral of each polynomial over each.
fitting::ComplexRows moments_of(const Space& space, const PortSection& section, std::size_t first,
                                std::size_t end) {
  const Index face = section.points[first].face;
  const Shape& shape = space.shape(cell_of(face));
  const ReferenceElement& element = space.element(cell_of(face));
  const int* nodes = &element.matrices().face_nodes[std::size_t{1} * face_of(face) * shape.face_nodes];
  const int count =
      2 + static_cast<int>(shape.order / std::pow(static_cast<double>(end - first), 1.0 / (shape.dim - 1)));
  const PointRule rule = gauss_rule(CellShape::simplex, shape.dim - 1, count);
  fitting::ComplexRows moments(shape.face_nodes, std::vector<Complex>(end - first));
  for (std::size_t piece = first; piece < end; ++piece) {
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      CellPoint place{};
      for (int k = 0; k < 4 * shape.dim; ++k)
        place[k % 4] += rule.points[i][k / 4] * section.pieces[piece].places[k / 4][k % 4];
      const std::vector<double> basis = element.basis_at(place);
      for (int node = 0; node < shape.face_nodes; ++node)
        moments[node][piece - first] +=
            rule.weights[i] * norm(section.points[piece].at.normal) * basis[nodes[node]];
    }
  }
  return moments;
}

}  // namespace

FaceProjection::FaceProjection(const Space& space, const PortSection& section) {
  for (std::size_t first = 0, end = 0; first < section.points.size(); first = end) {
    const Index face = section.points[first].face;
    while (end < section.points.size() && section.points[end].face == face) ++end;
    const CellRule& rule = space.rule(cell_of(face));
    const std::vector<FacePoint> on_face = rule.points_of(face);
    const std::vector<double>& basis = rule.matrices().face_values;
    const std::size_t nodes = space.shape(cell_of(face)).face_nodes;
    fitting::ComplexRows mass(nodes, std::vector<Complex>(nodes));
    for (std::size_t point = 0; point < on_face.size(); ++point) {
      const double area = norm(on_face[point].normal);
      for (std::size_t i = 0; i < nodes * nodes; ++i)
        mass[i / nodes][i % nodes] +=
            area * basis[point * nodes + i / nodes] * basis[point * nodes + i % nodes];
    }
    const fitting::ComplexRows coefficients = fitting::solved(mass, moments_of(space, section, first, end));
    for (std::size_t point = 0; point < on_face.size(); ++point) {
      points_.push_back(
          {face, rule.on_faces().place(face_of(face) * on_face.size() + point), on_face[point]});
      first_pieces_.push_back(first);
      fitting::Vector& shares = shares_.emplace_back(end - first);
      for (std::size_t node = 0; node < nodes; ++node) {
        for (std::size_t piece = 0; piece < shares.size(); ++piece)
          shares[piece] += basis[point * nodes + node] * coefficients[node][piece].real();
      }
    }
  }
}

std::vector<Point> FaceProjection::of(const std::vector<Point>& by_piece) const {
  std::vector<Point> values(points_.size());
  for (std::size_t point = 0; point < values.size(); ++point) {
    for (std::size_t i = 0; i < shares_[point].size(); ++i)
      values[point] = values[point] + shares_[point][i] * by_piece[first_pieces_[point] + i];
  }
  return values;
}

}  // namespace dgwave
