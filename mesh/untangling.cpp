// The volume at a point is linear in the parabolic bend of each edge, so it projects onto one point's
// condition after another.
#include "mesh/untangling.hpp"

#include <map>
#include <utility>

#include "mesh/geometry.hpp"
#include "mesh/lattice.hpp"

namespace dgwave {
namespace {

/// As parts of the straight cell's volume: what a point may have, and what a correction aims at.
constexpr double least_volume = 0.25, aimed_volume = 0.35;
constexpr int most_sweeps = 300;

struct FreeEdge {
  std::vector<Index> cells;
  Point normal{};  // of the flat wall that it must stay in; or zero
};

/// Those that no brick has, and that lie on no wall or within one flat wall.
std::map<Edge, FreeEdge> free_edges(const Mesh& mesh, std::set<Edge> held) {
  std::map<Edge, FreeEdge> edges;
  std::map<Edge, std::vector<Index>> walls;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.shape(cell) == CellShape::hex) continue;
    for (const auto& [a, b] : mesh.topology(cell).edges) {
      const Edge edge = edge_between(mesh.cells[cell][a], mesh.cells[cell][b]);
      edges[edge].cells.push_back(cell);
      for (const Index face : mesh.faces_of(cell)) {
        const Index beyond = mesh.neighbours[face];
        if (face_of(face) == a || face_of(face) == b) continue;
        if (beyond != no_index && mesh.shape(cell_of(beyond)) == CellShape::hex) held.insert(edge);
        if (beyond > face && is_wall_or_interface(mesh, face)) walls[edge].push_back(face);
      }
    }
  }
  for (const auto& [edge, faces] : walls) {
    const Point one = inward_at(mesh, faces.front()), other = inward_at(mesh, faces.back());
    edges[edge].normal = normalised(one);
    if (faces.size() != 2 || mesh.face_labels[faces[0]] != mesh.face_labels[faces[1]] ||
        norm(cross(one, other)) > 1e-6 * norm(one) * norm(other))
      held.insert(edge);
  }
  std::erase_if(edges, [&](const auto& entry) { return held.contains(entry.first); });
  return edges;
}

class Untangler {
 public:
  Untangler(const Mesh& mesh, int order, const std::set<Edge>& held, std::vector<std::vector<Point>>& offsets)
      : mesh_(mesh),
        nodes_(geometry_lattice(CellShape::simplex, mesh.dim, order).points()),
        samples_(Lattice(CellShape::simplex, mesh.dim, order + 2).points()),
        edges_(free_edges(mesh, held)),
        offsets_(offsets) {
    for (const CellPoint& place : samples_)
      geometry_lattice(CellShape::simplex, mesh.dim, order).append_shapes(place, shapes_);
  }

  /// Corrects its worst point, and notes the cells that this changes. Gives the volume that it had.
  double correct(Index cell, std::set<Index>& changed) {
    const std::array<Point, 3> sides = tangents_at(cell, std::nullopt);
    const double whole = dot(sides[0], cross(sides[1], sides[2]));
    std::pair<double, std::size_t> worst{least_volume, 0};
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
      const std::array<Point, 3> tangents = tangents_at(cell, sample);
      worst = std::min(worst, {dot(tangents[0], cross(tangents[1], tangents[2])) / whole, sample});
    }
    if (worst.first >= least_volume) return worst.first;
    changed.insert(cell);
    const std::array<Point, 3> tangents = tangents_at(cell, worst.second);
    const CellPoint& place = samples_[worst.second];
    std::map<Edge, Point> slopes;
    double square = 0;
    for (const auto& [a, b] : mesh_.topology(cell).edges) {
      const Edge edge = edge_between(mesh_.cells[cell][a], mesh_.cells[cell][b]);
      if (!edges_.contains(edge)) continue;
      Point& slope = slopes[edge];
      for (int i = 1; i <= mesh_.dim; ++i) {
        const auto change = [&](int corner) { return corner == i ? 1 : corner == 0 ? -1 : 0; };
        slope = slope + (change(a) * place[b] + change(b) * place[a]) / whole *
                            cross(tangents[i % 3], tangents[(i + 1) % 3]);
      }
      slope = slope - dot(slope, edges_.at(edge).normal) * edges_.at(edge).normal;
      square += dot(slope, slope);
    }
    // Where the edges hardly tell, a whole correction would throw them far.
    const double size = norm(sides[0]),
                 step = (aimed_volume - worst.first) / std::max(square, 0.05 / (size * size));
    for (const auto& [edge, slope] : slopes) bend(edge, step * slope, changed);
    return worst.first;
  }

 private:
  /// Of the straight cell, without a sample.
  [[nodiscard]] std::array<Point, 3> tangents_at(Index cell, std::optional<std::size_t> sample) const {
    std::array<Point, 3> tangents{{{}, {}, {0, 0, 1}}};
    for (int i = 0; i < mesh_.dim; ++i) {
      tangents[i] = mesh_.corner(cell, 1 + i) - mesh_.corner(cell, 0);
      for (std::size_t node = 0; sample && node < offsets_[cell].size(); ++node)
        tangents[i] = tangents[i] + shapes_[*sample * nodes_.size() + node][1 + i] * offsets_[cell][node];
    }
    return tangents;
  }

  void bend(const Edge& edge, const Point& way, std::set<Index>& changed) {
    for (const Index cell : edges_.at(edge).cells) {
      const Corners& corners = mesh_.cells[cell];
      const auto a = std::ranges::find(corners, edge[0]) - corners.begin(),
                 b = std::ranges::find(corners, edge[1]) - corners.begin();
      offsets_[cell].resize(nodes_.size());
      for (std::size_t node = 0; node < nodes_.size(); ++node)
        offsets_[cell][node] = offsets_[cell][node] + nodes_[node][a] * nodes_[node][b] * way;
      changed.insert(cell);
    }
  }

  const Mesh& mesh_;
  std::vector<CellPoint> nodes_, samples_;
  std::vector<std::array<double, 4>> shapes_;  // [sample][node]
  std::map<Edge, FreeEdge> edges_;
  std::vector<std::vector<Point>>& offsets_;
};

}  // namespace

bool untangle(const Mesh& straight, int order, const std::set<Edge>& held,
              std::vector<std::vector<Point>>& offsets) {
  Untangler untangler(straight, order, held, offsets);
  std::set<Index> waiting;
  for (Index cell = 0; cell < straight.size(); ++cell) {
    if (!offsets[cell].empty()) waiting.insert(cell);
  }
  double least = least_volume;
  for (int sweep = 0; sweep < most_sweeps && !waiting.empty(); ++sweep) {
    least = least_volume;
    for (const Index cell : std::exchange(waiting, {}))
      least = std::min(least, untangler.correct(cell, waiting));
  }
  return least > least_volume / 3;
}

}  // namespace dgwave
