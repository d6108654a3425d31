#include "mesh/soup/outlines.hpp"

#include <map>

#include "core/lists.hpp"

namespace dgwave {
namespace {

struct Beyond {
  double reach = 0;     // to what lies ahead, where that is farthest
  bool goes_on = true;  // at every point: the same surface, or one in another plane
};

Beyond look_beyond(const FlatSoup& soup, const FacetTree& tree, Index facet, const Facet& edge,
                   const Point& outward, double gap) {
  const int count =
      soup.dim == 2 ? 1 : static_cast<int>(std::clamp(edge.longest_edge() / (2 * gap), 3.0, 60.0));
  const Point normal = soup.planes[soup.details[facet].plane].normal;
  Beyond beyond;
  for (int i = 0; i < count; ++i) {
    const Point start = edge.corners[0] + (i + 0.5) / count * (edge.corners[1] - edge.corners[0]);
    bool goes_on = false, is_closed = false;
    for (int doublings = -3; doublings <= 0 && !is_closed; ++doublings) {
      const double reach = std::ldexp(gap, doublings);
      const Point probe = start + reach * outward;
      for (const Index other : tree.within(probe, reach)) {
        const bool parallel = std::abs(dot(soup.planes[soup.details[other].plane].normal, normal)) > 0.95;
        // A wall that the edge stands on is as far from the probe as the edge itself.
        if (norm(soup.facets[other].nearest(probe) - probe) >
            (parallel || doublings > -3 ? 0.5 : 1.001) * reach)
          continue;
        is_closed = true;
        beyond.reach = std::max(beyond.reach, std::min(gap, 2.5 * reach));
        goes_on = goes_on || !parallel || soup.facets[other].label == soup.facets[facet].label;
      }
    }
    beyond.goes_on = beyond.goes_on && goes_on;
  }
  return beyond;
}

/// Borders that lie in line share a plane, which is that of the longest.
void add_border_planes(FlatSoup& soup, Outlines& outlines, const std::vector<Point>& outwards, double snap,
                       double size) {
  std::vector<Index> longest = sequence<Index>(outlines.borders.size());
  std::ranges::stable_sort(longest, std::greater(),
                           [&](Index i) { return outlines.borders[i].longest_edge(); });
  std::map<Index, std::vector<Index>> across;  // by the facets' plane
  for (const Index i : longest) {
    Facet& edge = outlines.borders[i];
    const Index own = soup.details[outlines.border_facets[i]].plane;
    const auto found = std::ranges::find_if(across[own], [&](Index other) {
      const Plane& plane = soup.planes[other];
      return std::max(std::abs(plane.height(edge.corners[0])), std::abs(plane.height(edge.corners[1]))) <
                 2 * snap &&
             std::abs(dot(plane.normal, outwards[i])) > 0.8;
    });
    edge.label = found != across[own].end() ? *found : static_cast<Index>(soup.planes.size());
    if (edge.label == soup.planes.size()) {
      across[own].push_back(edge.label);
      soup.align(soup.planes.emplace_back(Plane{outwards[i], dot(outwards[i], edge.corners[0])}),
                 edge.corners, snap);
    }
    double& area = soup.planes[edge.label].area;
    area = std::min(area + (soup.dim == 2 ? 1 : edge.longest_edge()) * size, soup.planes[own].area / 2);
  }
}

}  // namespace

std::pair<Facet, Point> side_of(const FlatSoup& soup, Index facet, int corner) {
  const std::array<Point, 3>& corners = soup.facets[facet].corners;
  const Point &from = corners[(corner + 1) % soup.dim], &to = corners[(corner + soup.dim - 1) % soup.dim];
  const Point way =
      cross(soup.planes[soup.details[facet].plane].normal, soup.dim == 2 ? Point{0, 0, 1} : to - from);
  return {{{from, to, to}, 0}, (dot(way, from - corners[corner]) < 0 ? -1 : 1) / norm(way) * way};
}

Outlines outlines_of(FlatSoup& soup, const FacetTree& tree, double gap, double snap, double size) {
  std::map<std::pair<Index, Index>, std::vector<std::pair<Index, int>>> sharing;
  for (Index facet = 0; facet < soup.facets.size(); ++facet) {
    const std::array<Index, 3>& vertices = soup.details[facet].vertices;
    for (int corner = 0; corner < soup.dim; ++corner)
      sharing[std::minmax(vertices[(corner + 1) % soup.dim], vertices[(corner + soup.dim - 1) % soup.dim])]
          .emplace_back(facet, corner);
  }
  Outlines outlines{std::vector<std::array<double, 3>>(soup.facets.size()), {}, {}, {}};
  std::vector<Point> outwards;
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
        outlines.reaches[facet][corner] = beyond.reach;
        outlines.open.push_back(edge);
        goes_on = beyond.goes_on;
      }
      if (goes_on || std::exchange(has_border, true)) continue;
      outwards.push_back(outward);
      outlines.borders.push_back(edge);
      outlines.border_facets.push_back(facet);
    }
  }
  add_border_planes(soup, outlines, outwards, snap, size);
  return outlines;
}

}  // namespace dgwave
