#include "mesh/curving.hpp"

#include <bit>
#include <map>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "mesh/blending.hpp"
#include "mesh/edge_splitting.hpp"
#include "mesh/facets.hpp"
#include "mesh/geometry.hpp"
#include "mesh/untangling.hpp"

namespace dgwave {
namespace {

/// The true walls of a curved mesh.
class TrueWalls {
 public:
  explicit TrueWalls(const Mesh& curved)
      : curved_(curved), straight_(curved), facets_(wall_facets(curved)), tree_(facets_) {
    straight_.curvature = {};
  }

  /// Whether the wall that lies so near a point is not flat.
  [[nodiscard]] bool is_round(const Point& point, const Point& normal, double size) const {
    const Facet* facet = facet_near(point, normal, size);
    const Point area = facet == nullptr ? Point{} : facet->area_vector(curved_.dim);
    return facet != nullptr &&
           std::abs(dot(bend_at(*facet, facet->centre()), area)) > 1e-9 * size * norm(area);
  }

  /// The nearest point of the walls that lie about across those normals.
  [[nodiscard]] Point projected(Point point, const std::vector<Point>& normals, double size) const {
    const bool is_crease = std::ranges::any_of(
        normals, [&](const Point& normal) { return std::abs(dot(normal, normals.front())) < least_cosine; });
    for (int round = 0; round < (is_crease ? 8 : 1); ++round) {
      for (const Point& normal : std::span(normals).first(is_crease ? normals.size() : 1))
        point = onto_wall(point, normal, size);
    }
    return point;
  }

 private:
  /// Between a new face and the old ones that it may stand for.
  static constexpr double least_cosine = 0.6;

  [[nodiscard]] const Facet* facet_near(const Point& point, const Point& normal, double size) const {
    std::pair<double, const Facet*> best{HUGE_VAL, nullptr};
    for (const Index number : tree_.within(point, size / 4)) {
      const Facet& facet = facets_[number];
      const Point area = facet.area_vector(curved_.dim);
      if (std::abs(dot(area, normal)) > least_cosine * norm(area))
        best = std::min(best, {norm(facet.nearest(point) - point), &facet});
    }
    return best.second;
  }

  [[nodiscard]] Point bend_at(const Facet& facet, const Point& point) const {
    const CellPoint place = place_of(straight_, cell_of(facet.label), point);
    return position_of(curved_, cell_of(facet.label), place) -
           straight_position(curved_, cell_of(facet.label), place);
  }

  [[nodiscard]] Point onto_wall(const Point& point, const Point& normal, double size) const {
    Point found = point, sought = point;
    for (int step = 0; step < 6; ++step) {
      const Facet* facet = facet_near(sought, normal, size);
      if (facet == nullptr) break;
      const Point area = facet->area_vector(curved_.dim), foot = facet->nearest(sought);
      if (!is_round(facet->centre(), normal, size))
        return point - dot(point - foot, area) / dot(area, area) * area;
      found = foot + bend_at(*facet, foot);
      const Point miss = point - found;
      sought = foot + (miss - dot(miss, normal) * normal);
    }
    return found;
  }

  const Mesh& curved_;
  Mesh straight_;
  std::vector<Facet> facets_;
  FacetTree tree_;
};

/// The faces of the round walls with their edges and vertices, each ascending; and the normals of all walls
/// there.
using RoundParts = std::map<Corners, std::vector<Point>>;

RoundParts round_parts(const Mesh& mesh, const TrueWalls& walls) {
  RoundParts parts;
  for (const bool adds : {true, false}) {
    for (Index cell = 0; cell < mesh.size(); ++cell) {
      for (const Index face : mesh.faces_of(cell)) {
        if (mesh.neighbours[face] < face || !is_wall_or_interface(mesh, face)) continue;
        const Point inward = inward_at(mesh, face), normal = normalised(inward);
        if (walls.is_round(face_centre(mesh, face), normal, mean_edge(mesh, cell)) != adds) continue;
        const Corners corners = mesh.face_corners(face);
        for (int subset = 1; subset < 1 << size_of(corners); ++subset) {
          Corners part = corners;
          for (int i = 0; i < size_of(corners); ++i) part[i] = (subset >> i & 1) != 0 ? part[i] : no_index;
          if (adds || parts.contains(ascending(part))) parts[ascending(part)].push_back(normal);
        }
      }
    }
  }
  return parts;
}

/// A cell with two faces on one smooth surface would have no volume where they meet.
Mesh with_one_bent_face(const Mesh& mesh, const RoundParts& parts) {
  std::set<Edge> chords;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.shape(cell) == CellShape::hex) continue;
    for (const auto& [a, b] : mesh.topology(cell).edges) {
      const Edge edge = edge_between(mesh.cells[cell][a], mesh.cells[cell][b]);
      if (parts.contains(mesh.face_corners(link_to(cell, a))) &&
          parts.contains(mesh.face_corners(link_to(cell, b))) && !parts.contains(corners_from(edge)))
        chords.insert(edge);
    }
  }
  const auto cuts = transformed(chords, [](const Edge& edge) { return std::pair(edge, 0.5); });
  return cuts.empty() ? mesh : with_split_edges(raw_mesh_of(mesh), cuts);
}

}  // namespace

std::optional<Mesh> curved_like(const Mesh& straight, const Mesh& curved) {
  const TrueWalls walls(curved);
  Mesh mesh = with_one_bent_face(straight, round_parts(straight, walls));
  const RoundParts parts = round_parts(mesh, walls);
  const int order = curved.curvature.order;
  const std::vector<CellPoint> places = geometry_lattice(CellShape::simplex, mesh.dim, order).points();
  const std::vector<std::vector<double>> functions = blending_functions(places, order);
  // A part's size must not depend on the cell that asks, or its two sides would differ.
  std::vector<double> sizes(mesh.vertices.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index vertex : mesh.vertices_of(cell))
      sizes[vertex] = std::max(sizes[vertex], mean_edge(mesh, cell));
  }
  for (const auto& [part, normals] : parts) {
    if (size_of(part) == 1)
      mesh.vertices[part[0]] = walls.projected(mesh.vertices[part[0]], normals, sizes[part[0]]);
  }
  std::vector<std::vector<Point>> offsets(mesh.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (mesh.shape(cell) == CellShape::hex && parts.contains(ascending(mesh.face_corners(face))))
        return std::nullopt;
    }
    for (int corners = 2; corners <= mesh.dim && mesh.shape(cell) == CellShape::simplex; ++corners) {
      for (std::size_t node = 0; node < places.size(); ++node) {
        const unsigned support = support_of(places[node]);
        Corners part = mesh.cells[cell];
        for (int i = 0; i < 8; ++i) part[i] = (support >> i & 1) != 0 ? part[i] : no_index;
        const auto found = std::popcount(support) == corners ? parts.find(ascending(part)) : parts.end();
        if (found == parts.end()) continue;
        std::vector<Point>& own = offsets[cell];
        const double size = sizes[found->first[0]];
        const Point blended =
            straight_position(mesh, cell, places[node]) + (own.empty() ? Point{} : own[node]);
        const Point surplus = walls.projected(blended, found->second, size) - blended;
        if (norm(surplus) > 1e-10 * size) own.resize(places.size());
        for (std::size_t at = 0; at < own.size(); ++at) own[at] = own[at] + functions[node][at] * surplus;
      }
    }
  }
  std::set<Edge> held;
  for (const auto& entry : parts) {
    if (size_of(entry.first) == 2) held.insert({entry.first[0], entry.first[1]});
  }
  if (!untangle(mesh, order, held, offsets)) return std::nullopt;
  RawMesh raw = raw_mesh_of(mesh);
  raw.curvature = {order, {}, {}, static_cast<std::size_t>(node_count(CellShape::hex, mesh.dim, order))};
  for (std::vector<Point>& own : offsets) raw.curvature.append(std::move(own));
  try {
    return build_mesh(std::move(raw));
  } catch (const InputError&) {
    return std::nullopt;  // a cell has folded between the points that were untangled
  }
}

}  // namespace dgwave
