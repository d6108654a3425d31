// A curved element approximates as well as a straight one only if the terms of degree k in its map shrink
// like its size to the power k (Lenoir, SIAM J. Numer. Anal. 23, 1986). Gmsh's inner nodes miss that from
// order 4 on, so they are placed again: the bend of each edge is carried into the faces, and that of each
// face into the volume, by polynomials of no higher degree, and a node on a curve or surface then goes to its
// nearest point.
#include "mesh/gmsh_curving.hpp"

#include <gmsh.h>

#include <bit>
#include <map>
#include <optional>

#include "mesh/blending.hpp"
#include "mesh/gmsh_elements.hpp"
#include "mesh/gmsh_options.hpp"

namespace dgwave {
namespace {

/// By tag.
std::vector<Point> node_positions() {
  std::vector<std::size_t> tags;
  std::vector<double> coordinates, unused;
  gmsh::model::mesh::getNodes(tags, coordinates, unused, -1, -1, false, false);
  std::vector<Point> positions(*std::max_element(tags.begin(), tags.end()) + 1);
  for (std::size_t i = 0; i < tags.size(); ++i)
    std::copy_n(&coordinates[3 * i], 3, positions[tags[i]].begin());
  return positions;
}

using NodePair = std::pair<std::size_t, std::size_t>;

/// The tags of the ends, for a node inside an edge.
std::optional<NodePair> edge_of(const CellPoint& place, const std::size_t* nodes) {
  const unsigned support = support_of(place);
  if (std::popcount(support) != 2) return std::nullopt;
  return std::minmax(nodes[std::countr_zero(support)], nodes[std::bit_width(support) - 1]);
}

/// Makes the mesh quadratic, and lets Gmsh mend the elements whose volume is squeezed somewhere, since the
/// worst would set the time step. At higher orders that takes it many minutes. Gives how far the middles of
/// the edges that it changed lie from their chords'.
std::map<NodePair, Point> mended_bends(int dim) {
  set_gmsh_order(2);
  const std::vector<Point> before = node_positions();
  gmsh::option::setNumber("Mesh.HighOrderThresholdMin", 0.3);
  gmsh::option::setNumber("Mesh.HighOrderThresholdMax", 100);
  gmsh::option::setNumber("Mesh.HighOrderPassMax", 4);
  gmsh::option::setNumber("Mesh.HighOrderNumLayers", 2);  // all that it touches becomes curved, and costly
  try {
    gmsh::model::mesh::optimize("HighOrder");
  } catch (...) {
    // What it leaves tangled is refused later, with its position.
  }
  const std::vector<Point> after = node_positions();
  std::map<NodePair, Point> bends;
  for (const int number : element_types(dim)) {
    const GmshElementType type(number);
    if (!type.is_simplex()) continue;
    std::vector<std::size_t> elements, nodes;
    gmsh::model::mesh::getElementsByType(number, elements, nodes);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::size_t tag = nodes[i];
      if (after[tag] == before[tag]) continue;
      const int node = static_cast<int>(i % type.nodes);
      if (const std::optional<NodePair> edge = edge_of(type.place_of(node), &nodes[i - node]))
        bends[*edge] = after[tag] - 0.5 * (after[edge->first] + after[edge->second]);
    }
  }
  return bends;
}

std::optional<SqueezedElement> as_squeezed(const GmshElementType& type, std::size_t element) {
  std::vector<double> points, jacobians, volumes, positions;
  for (int node = 0; node < type.nodes; ++node) {
    const CellPoint place = type.place_of(node);
    points.insert(points.end(), place.begin() + 1, place.end());
  }
  gmsh::model::mesh::getJacobian(element, points, jacobians, volumes, positions);
  Bounds found, bounds;
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    const double* j = &jacobians[9 * i];  // in the plane, Gmsh's own determinant has no sign
    found.include({type.dim == 3 ? volumes[i] : j[0] * j[4] - j[1] * j[3], 0, 0});
    bounds.include({positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]});
  }
  if (found.extent()[0] <= 0.95 * std::max(found.max[0], -found.min[0])) return std::nullopt;
  return SqueezedElement{bounds, found.min[0] * found.max[0] <= 0};
}

class Placer {
 public:
  Placer(int dim, std::map<NodePair, Point> bends) : dim_(dim), bends_(std::move(bends)) {}

  void place_all(int number) {
    const GmshElementType type(number);
    if (!type.is_simplex() || type.nodes != node_count(CellShape::simplex, type.dim, type.order)) return;
    std::vector<CellPoint> places(type.nodes);
    for (int node = 0; node < type.nodes; ++node) places[node] = type.place_of(node);
    functions_ = blending_functions(places, type.order);
    for (const auto& entity : entities(type.dim)) {
      std::vector<std::size_t> elements, nodes;
      gmsh::model::mesh::getElementsByType(number, elements, nodes, entity.second);
      for (std::size_t i = 0; i < elements.size(); ++i) {
        const bool curved = place(type, entity.second, &nodes[i * type.nodes]);
        if (!curved || type.dim != dim_) continue;
        if (const auto found = as_squeezed(type, elements[i])) squeezed_.push_back(*found);
      }
    }
  }

  [[nodiscard]] const std::vector<SqueezedElement>& squeezed() const { return squeezed_; }

 private:
  /// Gmsh lists the corners, then the nodes of the edges, of the faces and of the cell. Gives whether it is
  /// curved.
  bool place(const GmshElementType& type, int entity, const std::size_t* nodes) {
    const Point origin = positions_[nodes[0]];
    const double size = norm(positions_[nodes[1]] - origin);
    const double rounding = 1e-12 * size + 2e-15 * norm(origin);
    std::vector<Point> blended(type.nodes, origin);
    for (int node = 0; node < type.nodes; ++node) {
      const CellPoint weights = type.place_of(node);
      for (int i = 1; i < type.corners; ++i)
        blended[node] = blended[node] + weights[i] * (positions_[nodes[i]] - origin);
    }
    bool curved = false;
    for (int node = type.corners; node < type.nodes; ++node) {
      Point& position = positions_[nodes[node]];
      if (!placed_[nodes[node]]) {
        const Point target = blended[node] + bend_at(type.place_of(node), nodes);
        if (norm(position - target) > rounding) move(type.dim, entity, nodes[node], target);
      }
      placed_[nodes[node]] = true;
      const Point surplus = position - blended[node];
      if (norm(surplus) <= rounding) continue;
      curved = true;
      for (int later = node + 1; later < type.nodes; ++later)
        blended[later] = blended[later] + functions_[node][later] * surplus;
    }
    return curved;
  }

  [[nodiscard]] Point bend_at(const CellPoint& place, const std::size_t* nodes) const {
    const std::optional<NodePair> edge = edge_of(place, nodes);
    const auto found = edge ? bends_.find(*edge) : bends_.end();
    const double nearer = *std::max_element(place.begin(), place.end());
    return found == bends_.end() ? Point{} : 4 * nearer * (1 - nearer) * found->second;
  }

  /// A node stays where Gmsh put it if its entity gives no point that is nearer to the target.
  void move(int dim, int entity, std::size_t node, const Point& target) {
    std::vector<double> found(target.begin(), target.end()), parameters;
    try {
      if (dim < dim_) gmsh::model::getClosestPoint(dim, entity, std::vector(found), found, parameters);
    } catch (...) {
      return;
    }
    if (found.size() != 3 ||
        !(norm(Point{found[0], found[1], found[2]} - target) <= norm(positions_[node] - target)))
      return;
    std::copy(found.begin(), found.end(), positions_[node].begin());
    gmsh::model::mesh::setNode(node, found, parameters);
  }

  int dim_;
  std::vector<SqueezedElement> squeezed_;
  std::map<NodePair, Point> bends_;
  std::vector<Point> positions_ = node_positions();
  std::vector<bool> placed_ = std::vector<bool>(positions_.size());
  std::vector<std::vector<double>> functions_;
};

}  // namespace

std::vector<SqueezedElement> curve_gmsh_mesh(int dim, int order) {
  gmsh::option::setNumber("Mesh.SecondOrderIncomplete", 0);
  if (!std::ranges::all_of(element_types(dim), [](int type) { return GmshElementType(type).is_simplex(); })) {
    // Gmsh itself blends the bends of a hexahedron's faces into it.
    set_gmsh_order(order);
    return {};
  }
  std::map<NodePair, Point> bends = mended_bends(dim);
  set_gmsh_order(order);
  Placer placer(dim, std::move(bends));
  for (int of = 1; of <= dim; ++of) {
    for (const int type : element_types(of)) placer.place_all(type);
  }
  return placer.squeezed();
}

}  // namespace dgwave
