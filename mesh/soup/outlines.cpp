#include "mesh/soup/outlines.hpp"

#include <map>

namespace dgwave {
namespace {

struct Beyond {
  bool anything = false;  // at some point of the edge
  bool goes_on = true;    // at every point: the same surface, or one in another plane
};

Beyond look_beyond(const FlatSoup& soup, const FacetTree& tree, Index facet, const Facet& edge,
                   const Point& outward, double gap) {
  const int count =
      soup.dim == 2 ? 1 : static_cast<int>(std::clamp(edge.longest_edge() / (4 * gap), 2.0, 30.0));
  const Point normal = soup.planes[soup.details[facet].plane].normal;
  Beyond beyond;
  for (int i = 0; i < count; ++i) {
    const Point probe =
        edge.corners[0] + (i + 0.5) / count * (edge.corners[1] - edge.corners[0]) + gap * outward;
    bool goes_on = false;
    for (const Index other : tree.within(probe, gap)) {
      const double distance = norm(soup.facets[other].nearest(probe) - probe);
      const bool parallel = std::abs(dot(soup.planes[soup.details[other].plane].normal, normal)) > 0.95;
      // A wall that the edge stands on is as far from the probe as the edge itself.
      if (distance > (parallel ? 0.9 : 1.001) * gap) continue;
      beyond.anything = beyond.anything || distance < 0.999 * gap;
      goes_on = goes_on || !parallel || soup.facets[other].label == soup.facets[facet].label;
    }
    beyond.goes_on = beyond.goes_on && goes_on;
  }
  return beyond;
}

}  // namespace

std::pair<Facet, Point> side_of(const FlatSoup& soup, Index facet, int corner) {
  const std::array<Point, 3>& corners = soup.facets[facet].corners;
  const Point &from = corners[(corner + 1) % soup.dim], &to = corners[(corner + soup.dim - 1) % soup.dim];
  const Point way =
      cross(soup.planes[soup.details[facet].plane].normal, soup.dim == 2 ? Point{0, 0, 1} : to - from);
  return {{{from, to, to}, 0}, (dot(way, from - corners[corner]) < 0 ? -1 : 1) / norm(way) * way};
}

Outlines outlines_of(FlatSoup& soup, const FacetTree& tree, double gap, double snap) {
  std::map<std::pair<Index, Index>, std::vector<std::pair<Index, int>>> sharing;
  for (Index facet = 0; facet < soup.facets.size(); ++facet) {
    const std::array<Index, 3>& vertices = soup.details[facet].vertices;
    for (int corner = 0; corner < soup.dim; ++corner)
      sharing[std::minmax(vertices[(corner + 1) % soup.dim], vertices[(corner + soup.dim - 1) % soup.dim])]
          .emplace_back(facet, corner);
  }
  Outlines outlines{std::vector<std::array<bool, 3>>(soup.facets.size()), {}, {}, {}};
  for (const auto& entry : sharing) {
    bool has_border = false;
    for (const auto& [facet, corner] : entry.second) {
      auto [edge, outward] = side_of(soup, facet, corner);
      bool is_shared = false, goes_on = false;
      for (const auto& [other, its_corner] : entry.second) {
        const double cosine = dot(side_of(soup, other, its_corner).second, outward);
        if (cosine > 0.9999) continue;  // itself, or its double
        is_shared = true;
        goes_on = goes_on || soup.details[other].plane != soup.details[facet].plane ||
                  soup.facets[other].label == soup.facets[facet].label;
      }
      if (!is_shared) {
        const Beyond beyond = look_beyond(soup, tree, facet, edge, outward, gap);
        outlines.closes[facet][corner] = beyond.anything;
        outlines.open.push_back(edge);
        goes_on = beyond.goes_on;
      }
      if (goes_on || std::exchange(has_border, true)) continue;
      const double length = soup.dim == 2 ? 1 : edge.longest_edge();
      Plane plane{outward, dot(outward, edge.corners[0]),
                  std::min(length * 8 * gap, soup.planes[soup.details[facet].plane].area / 2)};
      soup.align(plane, edge.corners, snap);
      edge.label = static_cast<Index>(soup.planes.size());
      soup.planes.push_back(plane);
      outlines.borders.push_back(edge);
      outlines.border_facets.push_back(facet);
    }
  }
  return outlines;
}

}  // namespace dgwave
