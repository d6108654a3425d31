#include "mesh/geometry.hpp"

#include <numbers>

#include "core/error.hpp"

namespace dgwave {
namespace {

/// By each coordinate; in 2D the third is ignored.
using Tangents = std::array<Point, 3>;

CellGeometry geometry_from(CellShape shape, int dim, const Tangents& tangents) {
  const Point &a = tangents[0], &b = tangents[1], c = dim == 3 ? tangents[2] : Point{0, 0, 1};
  const double determinant = dot(a, cross(b, c));
  const Point x = 1 / determinant * cross(b, c), y = 1 / determinant * cross(c, a),
              z = dim == 3 ? 1 / determinant * cross(a, b) : Point{};
  if (shape == CellShape::hex)
    return {{x, -1 * x, y, -1 * y, z, -1 * z}, std::abs(determinant), determinant > 0};
  return {{-1 * (x + y + z), x, y, z}, std::abs(determinant) / (dim == 3 ? 6 : 2), determinant > 0};
}

/// Of a hexahedron's edges along an axis, the blend at a place: a tangent of its trilinear map.
[[gnu::flatten]] Point blended_edge(const Mesh& mesh, std::size_t cell, const CellPoint& place, int axis) {
  const int dim = mesh.dim, bit = 1 << (dim - 1 - axis), next = (axis + 1) % dim, last = (axis + 2) % dim;
  const auto edge = [&](int from) { return mesh.corner(cell, from + bit) - mesh.corner(cell, from); };
  const auto blend = [](const Point& from, const Point& to, double part) {
    return from + part * (to - from);
  };
  const auto across = [&](int from) {
    return blend(edge(from), edge(from + (1 << (dim - 1 - next))), place[1 + next]);
  };
  return dim == 2 ? across(0) : blend(across(0), across(4 >> last), place[1 + last]);
}

Tangents straight_tangents(const Mesh& mesh, std::size_t cell, const CellPoint& place) {
  Tangents tangents{};
  for (int axis = 0; axis < mesh.dim; ++axis) {
    tangents[axis] = mesh.shape(cell) == CellShape::hex ? blended_edge(mesh, cell, place, axis)
                                                        : mesh.corner(cell, 1 + axis) - mesh.corner(cell, 0);
  }
  return tangents;
}

/// What a small move changes of a place.
CellPoint change_by(CellShape shape, const CellGeometry& geometry, const Point& move) {
  CellPoint change{};
  for (int i = shape == CellShape::hex ? 1 : 0; i < 4; ++i)
    change[i] = dot(geometry.gradients[shape == CellShape::hex ? 2 * (i - 1) : i], move);
  return change;
}

/// By Newton's method, in steps short enough to stay near the cell.
CellPoint searched_place(const Mesh& mesh, std::size_t cell, const Point& point) {
  constexpr int most_steps = 30;
  const Topology& topology = mesh.topology(cell);
  CellPoint place = topology.centre;
  double length = HUGE_VAL;
  for (int step = 0; step < most_steps && length > 1e-13 && topology.depth(place) >= -0.5; ++step) {
    const CellSampler here(mesh, topology.shape, {place});
    const CellPoint change =
        change_by(topology.shape, here.geometry(cell, 0), point - here.position(cell, 0));
    length = std::abs(std::ranges::max(change, {}, [](double part) { return std::abs(part); }));
    for (int i = 0; i <= mesh.dim; ++i) place[i] += std::min(1.0, 0.25 / length) * change[i];
  }
  return length < 1e-6 ? place : CellPoint{1, -1, 1, 0};
}

}  // namespace

CellGeometry cell_geometry(const Mesh& mesh, std::size_t cell) {
  if (!mesh.is_curved(cell)) return straight_geometry(mesh, cell);
  return CellSampler(mesh, mesh.shape(cell), {mesh.topology(cell).centre}).geometry(cell, 0);
}

CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell) {
  return straight_geometry(mesh, cell, {0, 0.5, 0.5, 0.5});  // a simplex's is the same everywhere
}

CellGeometry straight_geometry(const Mesh& mesh, std::size_t cell, const CellPoint& place) {
  return geometry_from(mesh.shape(cell), mesh.dim, straight_tangents(mesh, cell, place));
}

Point straight_position(const Mesh& mesh, std::size_t cell, const CellPoint& place) {
  const Point& origin = mesh.corner(cell, 0);
  Point offset{};
  if (mesh.shape(cell) == CellShape::hex) {
    // From the first corner, along each axis in turn.
    CellPoint reached{};
    for (int axis = 0; axis < mesh.dim; ++axis) {
      reached[1 + axis] = place[1 + axis];
      offset = offset + place[1 + axis] * blended_edge(mesh, cell, reached, axis);
    }
    return origin + offset;
  }
  for (int vertex = 1; vertex <= mesh.dim; ++vertex)
    offset = offset + place[vertex] * (mesh.corner(cell, vertex) - origin);
  return origin + offset;
}

double straight_measure(const Mesh& mesh, std::size_t cell) {
  const Topology& topology = mesh.topology(cell);
  if (topology.shape == CellShape::simplex) return straight_geometry(mesh, cell).measure;
  double sum = 0;
  for (const CellPoint& corner : topology.corners)  // towards each lies one of Gauss's points
    sum += straight_geometry(mesh, cell, between(topology.centre, corner, std::numbers::inv_sqrt3)).measure;
  return sum / static_cast<double>(topology.corners.size());
}

Point position_of(const Mesh& mesh, std::size_t cell, const CellPoint& place) {
  return mesh.is_curved(cell) ? CellSampler(mesh, mesh.shape(cell), {place}).position(cell, 0)
                              : straight_position(mesh, cell, place);
}

CellPoint place_of(const Mesh& mesh, std::size_t cell, const Point& point) {
  if (mesh.is_curved(cell) || mesh.shape(cell) == CellShape::hex) return searched_place(mesh, cell, point);
  CellPoint place = change_by(CellShape::simplex, cell_geometry(mesh, cell), point - mesh.corner(cell, 0));
  place[0] += 1;
  return place;
}

Point cell_centre(const Mesh& mesh, std::size_t cell) {
  return position_of(mesh, cell, mesh.topology(cell).centre);
}

Point face_centre(const Mesh& mesh, std::size_t face) {
  return position_of(mesh, cell_of(face), mesh.topology(cell_of(face)).face_centre(face_of(face)));
}

double face_measure(const Mesh& mesh, std::size_t face) {
  const Topology& topology = mesh.topology(cell_of(face));
  const CellGeometry geometry = straight_geometry(mesh, cell_of(face), topology.face_centre(face_of(face)));
  return topology.face_ratio() * geometry.measure * norm(geometry.gradients[face_of(face)]);
}

Point inward_at(const Mesh& mesh, std::size_t face) {
  const Topology& topology = mesh.topology(cell_of(face));
  const CellSampler centre(mesh, topology.shape, {topology.face_centre(face_of(face))});
  return centre.geometry(cell_of(face), 0).gradients[face_of(face)];
}

std::vector<Index> face_loop(const Mesh& mesh, std::size_t face) {
  const Corners corners = mesh.face_corners(face);
  std::vector<Index> loop(corners.begin(), corners.begin() + size_of(corners));
  if (loop.size() == 4) std::swap(loop[2], loop[3]);
  const int own = face_of(face);
  const bool reversed = mesh.shape(cell_of(face)) == CellShape::hex
                            ? (own / 2 + own + mesh.dim) % 2 == 0
                            : cell_geometry(mesh, cell_of(face)).right_handed == (own % 2 == 1);
  if (reversed) std::ranges::reverse(loop);
  return loop;
}

Bounds cell_bounds(const Mesh& mesh, std::size_t cell) {
  Bounds bounds;
  for (const Index vertex : mesh.vertices_of(cell)) bounds.include(mesh.vertices[vertex]);
  if (!mesh.is_curved(cell)) return bounds;
  // Between the nodes a smooth map strays little further than at them.
  const Bounds bends = Bounds::of(std::span(mesh.curvature.of(cell), mesh.curvature.stride));
  const Point margin = bends.extent() + 1e-5 * bounds.extent();
  return {bounds.min + bends.min - margin, bounds.max + bends.max + margin};
}

double mean_edge(const Mesh& mesh, std::size_t cell) {
  const auto& edges = mesh.topology(cell).edges;
  double sum = 0;
  for (const auto& [from, to] : edges) sum += norm(mesh.corner(cell, to) - mesh.corner(cell, from));
  return sum / static_cast<double>(edges.size());
}

double coarse_size(const Mesh& mesh) {
  std::vector<std::pair<double, double>> cells;
  double left = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    left += cells.emplace_back(mean_edge(mesh, cell), straight_measure(mesh, cell)).second / 4;
  std::ranges::sort(cells, std::greater());
  return size_of_edge(mesh.dim) *
         std::ranges::find_if(cells, [&](const auto& cell) { return (left -= cell.second) < 0; })->first;
}

bool is_wall_or_interface(const Mesh& mesh, Index face) {
  const Index beyond = mesh.neighbours[face];
  return beyond == no_index || mesh.face_labels[face] != 0 ||
         mesh.cell_labels[cell_of(beyond)] != mesh.cell_labels[cell_of(face)];
}

std::string describe_cell(const Mesh& mesh, std::size_t cell) {
  if (mesh.is_added(cell))
    return "an element added for the PML beyond " +
           format_point(mesh.bounds.nearest(cell_centre(mesh, cell)), mesh.dim);
  return fmt::format("element {} at {}", mesh.cell_numbers[cell],
                     format_point(cell_centre(mesh, cell), mesh.dim));
}

std::string describe_in_whole(const Mesh& mesh, std::size_t number) {
  return mesh.distribution.ask(number, [&](std::size_t cell) { return describe_cell(mesh, cell); });
}

void refuse_fold(const Mesh& mesh, std::size_t cell, const Point& where) {
  refuse("mesh", "the mesh is tangled: {}{} folds over itself near {}. {}",
         mesh.is_curved(cell) ? "curved " : "", describe_cell(mesh, cell), format_point(where, mesh.dim),
         mesh.is_curved(cell) ? "Refine the mesh there, or lower its order (`mesh.order`, for a geometry)."
                              : "Smooth the mesh there, so that no corner is flat or bent inwards.");
}

CellSampler::CellSampler(const Mesh& mesh, CellShape shape, std::vector<CellPoint> points)
    : mesh_(mesh), points_(std::move(points)) {
  if (mesh.curvature.places.empty()) return;
  const Lattice& lattice = geometry_lattice(shape, mesh.dim, mesh.curvature.order);
  shapes_.reserve(size() * lattice.size());
  for (const CellPoint& point : points_) lattice.append_shapes(point, shapes_);
}

template <int First, int Count>
std::array<Point, Count> CellSampler::bends(std::size_t cell, std::size_t point) const {
  std::array<Point, Count> sums{};
  if (!mesh_.is_curved(cell)) return sums;
  const std::size_t nodes = shapes_.size() / size();
  const Point* offsets = mesh_.curvature.of(cell);
  for (std::size_t i = 0; i < nodes; ++i) {
#pragma GCC unroll 3
    for (int k = 0; k < Count; ++k) sums[k] = sums[k] + shapes_[point * nodes + i][First + k] * offsets[i];
  }
  return sums;
}

Point CellSampler::position(std::size_t cell, std::size_t point) const {
  return straight_position(mesh_, cell, points_[point]) + bends<0, 1>(cell, point)[0];
}

CellGeometry CellSampler::geometry(std::size_t cell, std::size_t point) const {
  Tangents tangents = straight_tangents(mesh_, cell, points_[point]);
  const Tangents bent = bends<1, 3>(cell, point);
  for (int axis = 0; axis < mesh_.dim; ++axis) tangents[axis] = tangents[axis] + bent[axis];
  return geometry_from(mesh_.shape(cell), mesh_.dim, tangents);
}

}  // namespace dgwave
