#include "mesh/facets.hpp"

#include "core/lists.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

Point nearest_on_segment(const Point& from, const Point& to, const Point& point) {
  const Point along = to - from;
  return from == to ? from
                    : from + std::clamp(dot(point - from, along) / dot(along, along), 0.0, 1.0) * along;
}

}  // namespace

Bounds Facet::bounds(double margin) const {
  const Bounds found = Bounds::of(corners);
  return {found.min - Point{margin, margin, margin}, found.max + Point{margin, margin, margin}};
}

Point Facet::centre() const {
  return is_segment() ? 0.5 * (corners[0] + corners[1]) : 1.0 / 3 * (corners[0] + corners[1] + corners[2]);
}

Point Facet::area_vector(int dim) const {
  return cross(corners[1] - corners[0], dim == 2 ? Point{0, 0, 1} : 0.5 * (corners[2] - corners[0]));
}

double Facet::longest_edge() const {
  return std::max(
      {norm(corners[1] - corners[0]), norm(corners[2] - corners[1]), norm(corners[0] - corners[2])});
}

Point Facet::nearest(const Point& point) const {
  const Point normal = area_vector(3);
  Point best{};
  double least = HUGE_VAL;
  for (int i = 0; i < 3; ++i) {
    const Point &from = corners[i], &to = corners[(i + 1) % 3];
    if (dot(cross(to - from, point - from), normal) > 0) continue;
    const Point on_edge = nearest_on_segment(from, to, point), apart = on_edge - point;
    if (dot(apart, apart) < least) std::tie(least, best) = std::pair(dot(apart, apart), on_edge);
  }
  return least < HUGE_VAL ? best : point - dot(point - corners[0], normal) / dot(normal, normal) * normal;
}

bool Facet::meets(int dim, const Point& from, const Point& to) const {
  const Point normal = area_vector(dim);
  const double here = dot(normal, from - corners[0]), there = dot(normal, to - corners[0]);
  if (here * there > 0 || here == there) return false;
  const Point point = from + here / (here - there) * (to - from);
  return norm(nearest(point) - point) < 1e-9 * longest_edge();
}

std::vector<Facet> wall_facets(const Mesh& mesh) {
  std::vector<Facet> facets;
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (mesh.neighbours[face] < face || !is_wall_or_interface(mesh, face)) continue;
      const Corners corners = mesh.face_corners(face);
      facets.push_back(
          {{mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[mesh.dim - 1]]},
           face});
    }
  }
  return facets;
}

Bounds bounds_of(const std::vector<Facet>& facets) {
  Bounds bounds;
  for (const Facet& facet : facets) {
    for (const Point& corner : facet.corners) bounds.include(corner);
  }
  return bounds;
}

FacetTree::FacetTree(const std::vector<Facet>& facets) : facets_(facets) {
  std::vector<Index> numbers = sequence<Index>(facets.size());
  if (!numbers.empty()) build(numbers);
}

void FacetTree::build(std::span<Index> numbers) {
  Bounds bounds, centres;
  for (const Index number : numbers) {
    for (const Point& corner : facets_[number].corners) bounds.include(corner);
    centres.include(facets_[number].centre());
  }
  const std::size_t node = nodes_.size(), half = numbers.size() / 2;
  nodes_.push_back({bounds, half == 0 ? numbers[0] : no_index, 0});
  if (half == 0) return;
  const Point extent = centres.extent();
  const auto axis = std::ranges::max_element(extent) - extent.begin();
  std::ranges::nth_element(numbers, numbers.begin() + std::ssize(numbers) / 2, {},
                           [&](Index number) { return std::pair(facets_[number].centre()[axis], number); });
  build(numbers.first(half));
  nodes_[node].second = static_cast<Index>(nodes_.size());
  build(numbers.subspan(half));
}

void FacetTree::descend(Index node, const Point& point, Nearest& best) const {
  if (const Index facet = nodes_[node].facet; facet != no_index) {
    if (const double distance = norm(facets_[facet].nearest(point) - point); distance < best.distance)
      best = {distance, facet};
    return;
  }
  std::array<std::pair<double, Index>, 2> children{{{0, node + 1}, {0, nodes_[node].second}}};
  for (auto& [square, child] : children) {
    const Point apart = nodes_[child].bounds.nearest(point) - point;
    square = dot(apart, apart);
  }
  if (children[1].first < children[0].first) std::swap(children[0], children[1]);
  for (const auto& [square, child] : children) {
    if (square < best.distance * best.distance) descend(child, point, best);
  }
}

FacetTree::Nearest FacetTree::nearest(const Point& point, double limit) const {
  Nearest best{limit};
  if (!nodes_.empty()) descend(0, point, best);
  return best;
}

bool FacetTree::blocks(int dim, const Point& from, const Point& to) const {
  return std::ranges::any_of(within(Facet{{from, to, to}, 0}.bounds()),
                             [&](Index facet) { return facets_[facet].meets(dim, from, to); });
}

std::vector<Index> FacetTree::within(const Bounds& bounds) const {
  std::vector<Index> found, waiting(nodes_.empty() ? 0 : 1, 0);
  while (!waiting.empty()) {
    const Index number = waiting.back();
    waiting.pop_back();
    const Node& node = nodes_[number];
    if (!node.bounds.meets(bounds)) continue;
    if (node.facet != no_index) found.push_back(node.facet);
    if (node.facet == no_index) waiting.insert(waiting.end(), {number + 1, node.second});
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace dgwave
