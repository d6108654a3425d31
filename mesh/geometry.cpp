#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

double distance_to_segment(const Point& a, const Point& b, const Point& point) {
  const double along = std::clamp(dot(point - a, b - a) / dot(b - a, b - a), 0.0, 1.0);
  return norm(point - a - along * (b - a));
}

}  // namespace

CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell) {
  const Point& origin = mesh.corner(cell, 0);
  const Point a = mesh.corner(cell, 1) - origin;
  const Point b = mesh.corner(cell, 2) - origin;
  const Point c = mesh.dim == 3 ? mesh.corner(cell, 3) - origin : Point{0, 0, 1};
  const double determinant = dot(a, cross(b, c));
  CellGeometry geometry{};
  std::array<Point, 4>& g = geometry.gradients;
  g[1] = 1 / determinant * cross(b, c);
  g[2] = 1 / determinant * cross(c, a);
  if (mesh.dim == 3) g[3] = 1 / determinant * cross(a, b);
  g[0] = -1 * (g[1] + g[2] + g[3]);
  geometry.measure = std::abs(determinant) / (mesh.dim == 3 ? 6 : 2);
  geometry.right_handed = determinant > 0;
  return geometry;
}

Point position_of(const Mesh& mesh, std::size_t cell, const Barycentric& weights) {
  const Point& origin = mesh.corner(cell, 0);
  Point offset{};
  for (int vertex = 1; vertex <= mesh.dim; ++vertex)
    offset = offset + weights[vertex] * (mesh.corner(cell, vertex) - origin);
  return origin + offset;
}

Barycentric barycentric_of(const Mesh& mesh, std::size_t cell, const Point& point) {
  const CellGeometry geometry = cell_geometry(mesh, cell);
  Barycentric weights{1};
  for (int vertex = 0; vertex <= mesh.dim; ++vertex) {
    weights[vertex] += dot(geometry.gradients[vertex], point - mesh.corner(cell, 0));
  }
  return weights;
}

Point cell_centre(const Mesh& mesh, std::size_t cell) {
  const double share = 1.0 / (mesh.dim + 1);
  return position_of(mesh, cell, {share, share, share, share});
}

Point face_centre(const Mesh& mesh, std::size_t face) {
  const double share = 1.0 / mesh.dim;
  Barycentric weights{share, share, share, share};
  weights[face % 4] = 0;
  return position_of(mesh, face / 4, weights);
}

double distance_to_face(const Mesh& mesh, std::size_t face, const Point& point) {
  const int opposite = static_cast<int>(face % 4);
  const auto corner = [&](int i) {
    return mesh.corner(face / 4, (opposite + 1 + i % mesh.dim) % (mesh.dim + 1));
  };
  if (mesh.dim == 2) return distance_to_segment(corner(0), corner(1), point);
  const Point normal = cross(corner(1) - corner(0), corner(2) - corner(0));
  bool above = true;
  double to_edges = HUGE_VAL;
  for (int i = 0; i < 3; ++i) {
    above = above && dot(cross(corner(i + 1) - corner(i), point - corner(i)), normal) >= 0;
    to_edges = std::min(to_edges, distance_to_segment(corner(i), corner(i + 1), point));
  }
  return above ? std::abs(dot(point - corner(0), normal)) / norm(normal) : to_edges;
}

double mean_edge(const Mesh& mesh, std::size_t cell) {
  double sum = 0;
  for (int i = 0; i <= mesh.dim; ++i) {
    for (int j = 0; j < i; ++j) sum += norm(mesh.corner(cell, i) - mesh.corner(cell, j));
  }
  return sum / (mesh.dim == 3 ? 6 : 3);
}

std::string describe_cell(const Mesh& mesh, std::size_t cell) {
  return fmt::format("element {} at {}", mesh.cell_numbers[cell],
                     format_point(cell_centre(mesh, cell), mesh.dim));
}

}  // namespace dgwave
