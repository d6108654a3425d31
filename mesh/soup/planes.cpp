#include "mesh/soup/planes.hpp"

#include <map>

#include "core/error.hpp"
#include "core/lists.hpp"

namespace dgwave {
namespace {

struct Patch {
  Plane plane;
  std::vector<Index> members;
};

double width_of(const Facet& facet, int dim) {
  const double area = norm(facet.area_vector(dim));
  return dim == 2 || area == 0 ? area : 2 * area / facet.longest_edge();
}

double farthest_from(const Plane& plane, const Facet& facet) {
  double farthest = 0;
  for (const Point& corner : facet.corners) farthest = std::max(farthest, std::abs(plane.height(corner)));
  return farthest;
}

Plane plane_of(const Facet& facet, int dim) {
  const Point area = facet.area_vector(dim), normal = normalised(area);
  return {normal, dot(normal, facet.centre()), norm(area)};
}

/// The mean of the members that are about parallel to it. If most lie exactly on it, the rest do not count.
Plane refitted(const Patch& patch, const std::vector<Facet>& facets, int dim, double exact) {
  std::array<Point, 2> normals{}, centres{};
  std::array<double, 2> areas{};
  for (const Index member : patch.members) {
    const Point own = facets[member].area_vector(dim);
    const double along = dot(own, patch.plane.normal);
    if (std::abs(along) <= 0.9 * norm(own)) continue;
    for (int kind = 0; kind < (farthest_from(patch.plane, facets[member]) < exact ? 2 : 1); ++kind) {
      normals[kind] = normals[kind] + (along < 0 ? -1 : 1) * own;
      centres[kind] = centres[kind] + norm(own) * facets[member].centre();
      areas[kind] += norm(own);
    }
  }
  if (areas[0] == 0) return patch.plane;
  const int kind = areas[1] > 0.6 * areas[0] ? 1 : 0;
  const Point normal = normalised(normals[kind]);
  return {normal, dot(normal, centres[kind]) / areas[kind], areas[0]};
}

/// Each grows from the largest facet that is left. The largest come first.
std::vector<Patch> patches_of(const std::vector<Facet>& facets, const std::vector<Index>& by_area, int dim,
                              double snap) {
  const FacetTree tree(facets);
  std::vector<bool> taken(facets.size());
  std::vector<Patch> patches;
  constexpr std::size_t most_visits = 300'000'000;
  std::size_t visits = 0;
  for (const Index seed : by_area) {
    if (taken[seed] || width_of(facets[seed], dim) < 0.05 * snap) continue;
    Patch patch{plane_of(facets[seed], dim), {}};
    // A small facet may be one of many on something round.
    const double slack = std::min(snap, 0.02 * facets[seed].longest_edge());
    for (std::size_t before = 0, round = 0; round < 4; ++round) {
      for (const Index member : patch.members) taken[member] = false;
      patch.members = {seed};
      taken[seed] = true;
      for (std::size_t next = 0; next < patch.members.size(); ++next) {
        const Facet& member = facets[patch.members[next]];
        const std::vector<Index> near =
            tree.within(member.bounds(std::min(8 * snap, member.longest_edge() / 2)));
        if ((visits += near.size()) > most_visits)
          refuse("mesh.file",
                 "too many of the model's faces lie across each other near {}. Export it with less detail.",
                 format_point(member.centre(), dim));
        for (const Index other : near) {
          if (taken[other]) continue;
          // A wall's own facets scatter about it, and would cut slivers if they kept planes of their own.
          const Point area = facets[other].area_vector(dim);
          const bool is_parallel = std::abs(dot(area, patch.plane.normal)) > 0.997 * norm(area);
          if (farthest_from(patch.plane, facets[other]) > (is_parallel ? 2.5 : 1) * slack) continue;
          taken[other] = true;
          patch.members.push_back(other);
        }
      }
      patch.plane = refitted(patch, facets, dim, 0.01 * slack);
      if (std::exchange(before, patch.members.size()) == patch.members.size() || patch.members.size() == 1)
        break;
    }
    patches.push_back(std::move(patch));
  }
  std::ranges::stable_sort(patches, std::greater(), [](const Patch& patch) { return patch.plane.area; });
  return patches;
}

/// The one that most area lies across, if that is clearly more than for the model's own axes.
Frame frame_along(const std::vector<Patch>& patches, int dim) {
  const std::span largest = std::span(patches).first(std::min<std::size_t>(patches.size(), 200));
  const auto score = [&](const Frame& frame) {
    double area = 0;
    for (const Patch& patch : largest) {
      const Point normal = frame.turned(patch.plane.normal);
      if (std::max({std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])}) > 1 - 1e-6)
        area += patch.plane.area;
    }
    return area;
  };
  Frame best;
  double most = 1.1 * score(best);
  for (const Patch& first : largest.first(std::min<std::size_t>(largest.size(), 16))) {
    for (const Patch& second : largest.first(std::min<std::size_t>(largest.size(), 16))) {
      const Point one = first.plane.normal,
                  across = dim == 2 ? Point{0, 0, 1} : cross(one, second.plane.normal);
      if (norm(across) < 0.5) continue;
      const Point third = normalised(across);
      const Frame frame{{}, {one, cross(third, one), third}};
      if (score(frame) > most) std::tie(most, best) = std::pair(score(frame), frame);
    }
  }
  return best;
}

/// The corners of larger facets stay where they are. Those of facets that are small in every direction are
/// welded from farther off, which thins out a dense mesh.
std::vector<std::array<Index, 3>> weld(const std::vector<Facet>& facets, const std::vector<Index>& by_area,
                                       double snap, std::vector<Point>& vertices) {
  const double spacing = 5 * snap;
  using Key = std::array<long long, 3>;
  std::map<Key, std::vector<Index>> near;
  std::map<Point, Index> same;
  std::vector<std::array<Index, 3>> numbers(facets.size());
  for (const Index facet : by_area) {
    for (int i = 0; i < 3; ++i) {
      const Point& corner = facets[facet].corners[i];
      const auto [entry, is_new] = same.try_emplace(corner, no_index);
      double least = facets[facet].longest_edge() < 8 * snap ? spacing : snap;
      const auto key_at = [&](int octant, double reach) {
        Key key{};
        for (int axis = 0; axis < 3; ++axis)
          key[axis] = std::llround(
              std::floor((corner[axis] + ((octant >> axis & 1) != 0 ? reach : -reach)) / (2 * spacing)));
        return key;
      };
      for (int octant = 0; is_new && octant < 8; ++octant) {
        const auto found = near.find(key_at(octant, spacing));
        for (const Index other : found == near.end() ? std::span<Index>() : found->second) {
          if (norm(vertices[other] - corner) < least)
            std::tie(least, entry->second) = std::pair(norm(vertices[other] - corner), other);
        }
      }
      if (entry->second == no_index) {
        near[key_at(0, 0)].push_back(entry->second = static_cast<Index>(vertices.size()));
        vertices.push_back(corner);
      }
      numbers[facet][i] = entry->second;
    }
  }
  return numbers;
}

/// Onto its planes in turn, as long as that moves it by little and leaves it on those before.
Point onto_planes(Point point, const std::vector<Index>& numbers, const std::vector<Plane>& planes,
                  double snap) {
  std::vector<Point> held;
  for (const Index number : numbers) {
    Point across = planes[number].normal;
    for (const Point& normal : held) across = across - dot(across, normal) * normal;
    const double height = planes[number].height(point);
    // Sliding far to a shallow crease would fold the narrow facets on the way.
    if (norm(across) < 0.02 || std::abs(height) > (norm(across) > 0.6 ? 4 : 0.2) * snap * norm(across))
      continue;
    point = point - height / dot(across, across) * across;
    held.push_back(normalised(across));
  }
  return point;
}

}  // namespace

int FlatSoup::axis_of(const Plane& plane) {
  for (int axis = 0; axis < 3; ++axis) {
    if (plane.normal[axis] == 1) return axis;
  }
  return -1;
}

void FlatSoup::align(Plane& plane, std::span<const Point> points, double snap) {
  const auto axis =
      std::ranges::max_element(plane.normal, {}, [](double x) { return std::abs(x); }) - plane.normal.begin();
  Bounds bounds;
  for (const Point& point : points) bounds.include(point - plane.height(point) * plane.normal);
  if (bounds.extent()[axis] > snap || std::abs(plane.normal[axis]) < 0.9999) return;
  double offset = (bounds.min[axis] + bounds.max[axis]) / 2;
  const auto earlier = aligned[axis].lower_bound(offset - snap / 2);
  if (earlier != aligned[axis].end() && *earlier < offset + snap / 2) offset = *earlier;
  aligned[axis].insert(offset);
  plane = {{}, offset, plane.area};
  plane.normal[axis] = 1;
}

void mark_round_planes(FlatSoup& soup, double size) {
  std::vector<Bounds> bounds(soup.planes.size());
  std::map<Index, std::set<Index>> planes_at;
  for (std::size_t facet = 0; facet < soup.facets.size(); ++facet) {
    const FlatSoup::Details& own = soup.details[facet];
    for (const Point& corner : soup.facets[facet].corners) bounds[own.plane].include(corner);
    for (const Index vertex : own.vertices) planes_at[vertex].insert(own.plane);
  }
  for (const auto& [vertex, numbers] : planes_at) {
    for (const Index number : numbers) {
      Plane& plane = soup.planes[number];
      const auto is_shallow = [&](Index other) {
        return other != number && std::abs(dot(soup.planes[other].normal, plane.normal)) > 0.8;
      };
      plane.is_round =
          plane.is_round ||
          (plane.area < (soup.dim == 2 ? 2 * size : 0.7 * size * norm(bounds[number].extent())) &&
           std::ranges::any_of(numbers, is_shallow));
    }
  }
}

FlatSoup flattened(int dim, std::vector<Facet> facets, double snap, bool may_turn) {
  std::vector<Index> by_area = sequence<Index>(facets.size());
  std::ranges::stable_sort(by_area, std::greater(),
                           [&](Index facet) { return norm(facets[facet].area_vector(dim)); });
  std::vector<Patch> patches = patches_of(facets, by_area, dim, snap);
  Frame frame = may_turn ? frame_along(patches, dim) : Frame();
  // Far from the origin, thin cells would lose their digits.
  const Point first = facets[by_area.front()].corners[0];
  if (norm(first) > 1000 * facets[by_area.front()].longest_edge()) frame.origin = first;
  FlatSoup soup{dim, frame};
  for (Facet& facet : facets) {
    for (Point& corner : facet.corners) corner = frame.local(corner);
  }

  std::vector<Point> vertices;
  const std::vector<std::array<Index, 3>> numbers = weld(facets, by_area, snap, vertices);
  std::vector<std::vector<Index>> planes_at(vertices.size());
  std::vector<Index> plane_of_facet(facets.size(), no_index);
  for (const Patch& patch : patches) {
    const auto number = static_cast<Index>(soup.planes.size());
    std::vector<Point> points;
    for (const Index member : patch.members) {
      plane_of_facet[member] = number;
      points.insert(points.end(), facets[member].corners.begin(), facets[member].corners.end());
      for (const Index vertex : numbers[member]) {
        if (planes_at[vertex].empty() || planes_at[vertex].back() != number)
          planes_at[vertex].push_back(number);
      }
    }
    Plane& plane = soup.planes.emplace_back(
        Plane{frame.turned(patch.plane.normal), -patch.plane.height(frame.origin), patch.plane.area});
    soup.align(plane, points, snap);
  }
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex)
    vertices[vertex] = onto_planes(vertices[vertex], planes_at[vertex], soup.planes, snap);

  for (std::size_t i = 0; i < facets.size(); ++i) {
    const Facet moved{{vertices[numbers[i][0]], vertices[numbers[i][1]], vertices[numbers[i][2]]},
                      facets[i].label};
    if (width_of(moved, dim) < 0.1 * snap) continue;
    Index number = plane_of_facet[i];
    if (number == no_index || farthest_from(soup.planes[number], moved) > 0.01 * snap) {
      number = static_cast<Index>(soup.planes.size());
      soup.planes.push_back(plane_of(moved, dim));
    }
    const Plane& plane = soup.planes[number];
    soup.facets.push_back(moved);
    soup.details.push_back({number, numbers[i], plane.height(facets[i].centre()),
                            dot(facets[i].area_vector(dim), plane.normal) > 0});
  }
  return soup;
}

}  // namespace dgwave
