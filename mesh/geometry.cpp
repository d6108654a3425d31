#include "mesh/geometry.hpp"

#include "core/error.hpp"

namespace dgwave {
namespace {

double distance_to_segment(const Point& a, const Point& b, const Point& point) {
  const double along = std::clamp(dot(point - a, b - a) / dot(b - a, b - a), 0.0, 1.0);
  return norm(point - a - along * (b - a));
}

/// From the edges that leave vertex 0; in 2D the third is ignored.
CellGeometry geometry_from(int dim, const Point& a, const Point& b, const Point& third) {
  const Point c = dim == 3 ? third : Point{0, 0, 1};
  const double determinant = dot(a, cross(b, c));
  CellGeometry geometry{};
  std::array<Point, 4>& g = geometry.gradients;
  g[1] = 1 / determinant * cross(b, c);
  g[2] = 1 / determinant * cross(c, a);
  if (dim == 3) g[3] = 1 / determinant * cross(a, b);
  g[0] = -1 * (g[1] + g[2] + g[3]);
  geometry.measure = std::abs(determinant) / (dim == 3 ? 6 : 2);
  geometry.right_handed = determinant > 0;
  return geometry;
}

Point edge_to(const Mesh& mesh, std::size_t cell, int vertex) {
  return vertex <= mesh.dim ? mesh.corner(cell, vertex) - mesh.corner(cell, 0) : Point{};
}

Barycentric centre_of(const Mesh& mesh) {
  const double share = 1.0 / (mesh.dim + 1);
  return {share, share, share, mesh.dim == 3 ? share : 0};
}

Point straight_position(const Mesh& mesh, std::size_t cell, const Barycentric& weights) {
  const Point& origin = mesh.corner(cell, 0);
  Point offset{};
  for (int vertex = 1; vertex <= mesh.dim; ++vertex)
    offset = offset + weights[vertex] * (mesh.corner(cell, vertex) - origin);
  return origin + offset;
}

/// By Newton's method, in steps short enough to stay near the cell.
Barycentric curved_barycentric(const Mesh& mesh, std::size_t cell, const Point& point) {
  constexpr int most_steps = 30;
  Barycentric weights = centre_of(mesh);
  double length = HUGE_VAL;
  for (int step = 0; step < most_steps && length > 1e-13; ++step) {
    const CellSampler here(mesh, {weights});
    const CellGeometry geometry = here.geometry(cell, 0);
    const Point miss = point - here.position(cell, 0);
    length = 0;
    for (const Point& gradient : geometry.gradients) length = std::max(length, std::abs(dot(gradient, miss)));
    for (int i = 0; i <= mesh.dim; ++i)
      weights[i] += std::min(1.0, 0.25 / length) * dot(geometry.gradients[i], miss);
    if (*std::min_element(weights.begin(), weights.end()) < -0.5) break;
  }
  return length < 1e-6 ? weights : Barycentric{-1, 1, 1, 0};
}

}  // namespace

CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell) {
  if (mesh.is_curved(cell)) return CellSampler(mesh, {centre_of(mesh)}).geometry(cell, 0);
  return straight_geometry(mesh, cell);
}

CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell) {
  return geometry_from(mesh.dim, edge_to(mesh, cell, 1), edge_to(mesh, cell, 2), edge_to(mesh, cell, 3));
}

Point position_of(const Mesh& mesh, std::size_t cell, const Barycentric& weights) {
  return mesh.is_curved(cell) ? CellSampler(mesh, {weights}).position(cell, 0)
                              : straight_position(mesh, cell, weights);
}

Barycentric barycentric_of(const Mesh& mesh, std::size_t cell, const Point& point) {
  if (mesh.is_curved(cell)) return curved_barycentric(mesh, cell, point);
  const CellGeometry geometry = cell_geometry(mesh, cell);
  Barycentric weights{1};
  for (int vertex = 0; vertex <= mesh.dim; ++vertex) {
    weights[vertex] += dot(geometry.gradients[vertex], point - mesh.corner(cell, 0));
  }
  return weights;
}

Point cell_centre(const Mesh& mesh, std::size_t cell) { return position_of(mesh, cell, centre_of(mesh)); }

Point face_centre(const Mesh& mesh, std::size_t face) {
  const double share = 1.0 / mesh.dim;
  Barycentric weights{share, share, share, mesh.dim == 3 ? share : 0};
  weights[face_of(face)] = 0;
  return position_of(mesh, cell_of(face), weights);
}

double distance_to_face(const Mesh& mesh, std::size_t face, const Point& point) {
  const int opposite = face_of(face);
  const auto corner = [&](int i) {
    return mesh.corner(cell_of(face), (opposite + 1 + i % mesh.dim) % (mesh.dim + 1));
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

Bounds cell_bounds(const Mesh& mesh, std::size_t cell) {
  Bounds bounds;
  for (int vertex = 0; vertex <= mesh.dim; ++vertex) bounds.include(mesh.corner(cell, vertex));
  if (!mesh.is_curved(cell)) return bounds;
  // Between the nodes a smooth map strays little further than at them.
  const std::size_t nodes = geometry_lattice(mesh.dim, mesh.curvature.order).size();
  Bounds bends;
  for (std::size_t i = 0; i < nodes; ++i)
    bends.include(mesh.curvature.offsets[mesh.curvature.places[cell] * nodes + i]);
  const Point margin = bends.extent() + 1e-5 * bounds.extent();
  return {bounds.min + bends.min - margin, bounds.max + bends.max + margin};
}

double mean_edge(const Mesh& mesh, std::size_t cell) {
  double sum = 0;
  for (int i = 0; i <= mesh.dim; ++i) {
    for (int j = 0; j < i; ++j) sum += norm(mesh.corner(cell, i) - mesh.corner(cell, j));
  }
  return sum / (mesh.dim == 3 ? 6 : 3);
}

std::string describe_cell(const Mesh& mesh, std::size_t cell) {
  if (mesh.is_added(cell))
    return "an element added for the PML beyond " +
           format_point(mesh.bounds.nearest(cell_centre(mesh, cell)), mesh.dim);
  return fmt::format("element {} at {}", mesh.cell_numbers[cell],
                     format_point(cell_centre(mesh, cell), mesh.dim));
}

void refuse_fold(const Mesh& mesh, std::size_t cell, const Point& where) {
  refuse(
      "mesh",
      "the mesh is tangled: curved {} folds over itself near {}. Refine the mesh there, or lower its order.",
      describe_cell(mesh, cell), format_point(where, mesh.dim));
}

CellSampler::CellSampler(const Mesh& mesh, std::vector<Barycentric> points)
    : mesh_(mesh), points_(std::move(points)) {
  if (mesh.curvature.places.empty()) return;
  const Lattice& lattice = geometry_lattice(mesh.dim, mesh.curvature.order);
  shapes_.reserve(size() * lattice.size());
  for (const Barycentric& point : points_) lattice.append_shapes(point, shapes_);
}

Point CellSampler::bend(std::size_t cell, std::size_t point, int by) const {
  Point sum{};
  if (!mesh_.is_curved(cell)) return sum;
  const std::size_t nodes = shapes_.size() / size();
  const Point* offsets = &mesh_.curvature.offsets[mesh_.curvature.places[cell] * nodes];
  for (std::size_t i = 0; i < nodes; ++i) sum = sum + shapes_[point * nodes + i][by] * offsets[i];
  return sum;
}

Point CellSampler::position(std::size_t cell, std::size_t point) const {
  return straight_position(mesh_, cell, points_[point]) + bend(cell, point, 0);
}

CellGeometry CellSampler::geometry(std::size_t cell, std::size_t point) const {
  const auto edge = [&](int vertex) { return edge_to(mesh_, cell, vertex) + bend(cell, point, vertex); };
  return geometry_from(mesh_.dim, edge(1), edge(2), edge(3));
}

}  // namespace dgwave
