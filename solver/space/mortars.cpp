#include "solver/space/mortars.hpp"

#include <Eigen/Cholesky>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "mesh/mortars.hpp"

namespace dgwave {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// One side of a piece.
class MortarSide {
 public:
  MortarSide(const Space& space, Index face) : space_(space), cell_(cell_of(face)), face_(face_of(face)) {}

  /// [point][face node]
  [[nodiscard]] Dense traces_at(const std::vector<CellPoint>& places) const {
    const int count = space_.shape(cell_).face_nodes;
    const int* nodes = &space_.element(cell_).matrices().face_nodes[std::size_t{1} * face_ * count];
    Dense traces(places.size(), count);
    for (Eigen::Index point = 0; point < traces.rows(); ++point) {
      const std::vector<double> basis = space_.element(cell_).basis_at(places[point]);
      for (int i = 0; i < count; ++i) traces(point, i) = basis[nodes[i]];
    }
    return traces;
  }

  /// A rule's places on the face, and the areas that they stand for.
  [[nodiscard]] std::pair<std::vector<CellPoint>, Eigen::VectorXd> sampled(const PointRule& rule) const {
    const Topology& topology = space_.mesh.topology(cell_);
    const auto places =
        transformed(rule.points, [&](const CellPoint& point) { return topology.on_face(face_, point); });
    const CellSampler sampler(space_.mesh, topology.shape, places);
    Eigen::VectorXd areas(places.size());
    for (Eigen::Index i = 0; i < areas.size(); ++i) {
      const CellGeometry geometry = sampler.geometry(cell_, i);
      areas[i] = rule.weights[i] * topology.face_ratio() * geometry.measure * norm(geometry.gradients[face_]);
    }
    return {places, areas};
  }

  /// W^-1 times integrals against its polynomials.
  [[nodiscard]] std::vector<double> projected(const Dense& moments) const {
    const Shape& shape = space_.shape(cell_);
    const auto [places, areas] = sampled(element_rule(shape.cell, shape.dim - 1, shape.order));
    const Dense traces = traces_at(places), mass = traces.transpose() * areas.asDiagonal() * traces;
    const Dense map = mass.llt().solve(moments);
    return {map.data(), map.data() + map.size()};
  }

 private:
  const Space& space_;
  std::size_t cell_;
  int face_;
};

/// To the piece, and to the whole face.
std::array<std::vector<double>, 2> maps_across(const Space& space, Index piece, Index whole) {
  const Shape& shape = space.shape(cell_of(piece));
  const MortarSide small(space, piece), large(space, whole);
  // On a triangle, a quadrilateral's polynomials have twice their order.
  const int count = shape.order / 2 + space.shape(cell_of(whole)).order + 4;
  const auto [places, areas] = small.sampled(gauss_rule(shape.cell, shape.dim - 1, count));
  std::vector<CellPoint> beyond;
  const Point period = space.mesh.is_periodic(piece)
                           ? face_centre(space.mesh, whole) - face_centre(space.mesh, piece)
                           : Point{};
  for (const CellPoint& place : places)
    beyond.push_back(
        place_of(space.mesh, cell_of(whole), position_of(space.mesh, cell_of(piece), place) + period));
  const Dense moments = small.traces_at(places).transpose() * areas.asDiagonal() * large.traces_at(beyond);
  return {small.projected(moments), large.projected(moments.transpose())};
}

/// Pieces that lie alike on parallelograms share their maps. Empty for any other.
std::vector<long> pattern_of(const Space& space, Index piece, Index whole) {
  const Mesh& mesh = space.mesh;
  const Corners own = mesh.face_corners(piece), large = mesh.face_corners(whole);
  const auto corner = [&](int i) { return mesh.vertices[large[i]]; };
  if (mesh.is_curved(cell_of(piece)) || mesh.is_curved(cell_of(whole)) || mesh.is_periodic(piece) ||
      (mesh.dim == 3 &&
       norm(corner(0) + corner(3) - corner(1) - corner(2)) > 1e-10 * norm(corner(3) - corner(0))))
    return {};
  std::vector<long> pattern{space.types[cell_of(piece)], space.types[cell_of(whole)], face_of(whole)};
  for (int i = 0; i < size_of(own); ++i) {
    for (const double coordinate : place_of(mesh, cell_of(whole), mesh.vertices[own[i]]))
      pattern.push_back(std::lround(0x1p32 * coordinate));
  }
  return pattern;
}

}  // namespace

void add_trace_maps(const Space& space, Problem& problem) {
  std::vector<std::vector<double>>& maps = problem.trace_maps;
  for (const Basis& from : space.bases) {
    for (const Basis& to : space.bases)
      maps.push_back(&from == &to || from.shape.cell != to.shape.cell
                         ? std::vector<double>()
                         : from.element->trace_map(to.shape.order));
  }
  std::map<std::vector<long>, std::uint32_t> known;
  for (const auto& [whole, pieces] : mortars_of(space.mesh)) {
    if (space.assignment.wall(whole) != no_index) continue;
    for (const Index piece : pieces) {
      if (space.assignment.material(cell_of(piece)) != space.assignment.material(cell_of(pieces.front()))) {
        refuse("mesh", "{} meets two materials across one face. Split it where they meet.",
               describe_cell(space.mesh, cell_of(whole)));
      }
    }
    if (space.beyond(whole) == no_index) continue;
    if (!is_flat(space.mesh, whole))
      refuse("mesh", "{} meets a triangle across a curved edge. Give both sides of that curve one shape.",
             describe_cell(space.mesh, cell_of(whole)));
    for (const Index piece : pieces) {
      const std::vector<long> pattern = pattern_of(space, piece, whole);
      const auto [entry, added] = known.try_emplace(pattern);
      if (added || pattern.empty()) {
        entry->second = static_cast<std::uint32_t>(maps.size());
        for (std::vector<double>& map : maps_across(space, piece, whole)) maps.push_back(std::move(map));
      }
      problem.mortars.push_back({piece, {whole, entry->second}});
      problem.mortars.push_back({whole, {piece, entry->second + 1}});
    }
  }
  std::ranges::stable_sort(problem.mortars, {}, &MortarTerm::to);
}

}  // namespace dgwave
