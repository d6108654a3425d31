#include "mesh/periodic.hpp"

#include <map>
#include <set>

#include "core/error.hpp"
#include "core/lists.hpp"
#include "mesh/geometry.hpp"

namespace dgwave {
namespace {

/// No mesh has its vertices in planes across this.
constexpr Point askew{0.6143, 0.5279, 0.5864};
/// As a part of a cell's edge: files round their coordinates.
constexpr double periodic_tolerance = 1e-4;

/// Two sides of one pair, and which of their vertices and faces are the same.
class Match {
 public:
  Match(const Mesh& mesh, const PeriodicPair& pair) : mesh_(mesh), pair_(pair) {
    std::array<Bounds, 2> bounds;
    for (int side = 0; side < 2; ++side) {
      faces_[side] = faces_in(mesh, pair.groups[side]);
      for (const Index face : faces_[side]) {
        for (const Index vertex : corners_of(face)) bounds[side].include(mesh.vertices[vertex]);
      }
    }
    translation = 0.5 * ((bounds[1].min - bounds[0].min) + (bounds[1].max - bounds[0].max));
    if (norm(translation) <= periodic_tolerance * mean_edge(mesh, cell_of(faces_[0].front())))
      refuse(pair.key, "'{}' and '{}' lie in the same place. Name two opposite sides.", pair.names[0],
             pair.names[1]);
    match_vertices();
    match_faces();
  }

  Point translation{};
  std::map<Index, Index> images;  // of the first side's vertices
  std::vector<std::pair<Index, Index>> faces;
  bool in_order = true;  // every face lists its vertices as its image does

 private:
  [[nodiscard]] std::vector<Index> corners_of(Index face) const {
    const Corners corners = ascending(mesh_.face_corners(face));
    return {corners.begin(), corners.begin() + size_of(corners)};
  }

  [[noreturn]] void refuse_face(int side, Index face) const {
    refuse(pair_.key,
           "the face of '{}' at {} has no image in '{}', which lies {} further on. The two must be meshed "
           "alike, and "
           "differ by a translation alone: in a .geo script, use `Periodic {} {{...}} = {{...}} Translate "
           "{{...}};`.",
           pair_.names[side], format_point(face_centre(mesh_, face), mesh_.dim), pair_.names[1 - side],
           format_point((side == 0 ? 1 : -1) * translation + Point{}, mesh_.dim),
           mesh_.dim == 3 ? "Surface" : "Curve");
  }

  void match_vertices() {
    const auto height = [&](const Point& point) { return dot(point - mesh_.bounds.min, askew); };
    std::set<std::pair<double, Index>> targets;
    for (const Index face : faces_[1]) {
      for (const Index vertex : corners_of(face)) targets.emplace(height(mesh_.vertices[vertex]), vertex);
    }
    for (const Index face : faces_[0]) {
      const double reach = periodic_tolerance * mean_edge(mesh_, cell_of(face));
      for (const Index vertex : corners_of(face)) {
        const Point moved = mesh_.vertices[vertex] + translation;
        for (auto at = targets.lower_bound({height(moved) - reach, 0});
             at != targets.end() && at->first <= height(moved) + reach; ++at) {
          if (norm(mesh_.vertices[at->second] - moved) <= reach) images[vertex] = at->second;
        }
        if (!images.contains(vertex)) refuse_face(0, face);
      }
    }
  }

  void match_faces() {
    std::map<std::vector<Index>, Index> targets;
    for (const Index face : faces_[1]) targets.emplace(corners_of(face), face);
    for (const Index face : faces_[0]) {
      std::vector<Index> corners = corners_of(face);
      for (Index& corner : corners) corner = images.at(corner);
      in_order = in_order && std::is_sorted(corners.begin(), corners.end());
      std::sort(corners.begin(), corners.end());
      const auto found = targets.find(corners);
      if (found == targets.end()) refuse_face(0, face);
      const Index image = found->second;

      if (norm(face_centre(mesh_, image) - face_centre(mesh_, face) - translation) >
              periodic_tolerance * mean_edge(mesh_, cell_of(face)) ||
          dot(inward_at(mesh_, face), inward_at(mesh_, image)) > 0)
        refuse_face(0, face);
      if (const Index beyond = mesh_.neighbours[face];
          beyond != image && (beyond != no_index || mesh_.neighbours[image] != no_index)) {
        refuse(pair_.key, "the face at {} is not on the mesh's boundary, so it cannot be periodic.",
               format_point(face_centre(mesh_, beyond != no_index ? face : image), mesh_.dim));
      }
      faces.emplace_back(face, image);
      targets.erase(found);
    }
    if (!targets.empty()) refuse_face(1, targets.begin()->second);
  }

  const Mesh& mesh_;
  const PeriodicPair& pair_;
  std::array<std::vector<Index>, 2> faces_;
};

/// Numbers the vertices so that a translation keeps their order: the images of one vertex follow each other.
Mesh renumbered(const Mesh& mesh, const std::vector<Match>& matches) {
  std::vector<Index> first_image = sequence<Index>(mesh.vertices.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Match& match : matches) {
      for (const auto& [vertex, image] : match.images) {
        changed = changed || first_image[vertex] != first_image[image];
        first_image[vertex] = first_image[image] = std::min(first_image[vertex], first_image[image]);
      }
    }
  }
  std::vector<Index> order = sequence<Index>(mesh.vertices.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return first_image[a] != first_image[b] ? first_image[a] < first_image[b]
                                            : dot(mesh.vertices[a] - mesh.vertices[b], askew) < 0;
  });

  RawMesh raw = raw_mesh_of(mesh);
  std::vector<Index> numbers(order.size());
  for (Index i = 0; i < order.size(); ++i) {
    numbers[order[i]] = i;
    raw.vertices[i] = mesh.vertices[order[i]];
  }
  renumber_corners(raw, [&](Index vertex) { return numbers[vertex]; });
  return build_mesh(std::move(raw));
}

}  // namespace

std::vector<Index> first_images(const Mesh& mesh) {
  std::vector<Index> first = sequence<Index>(mesh.vertices.size());
  for (int round = 0; round < mesh.dim; ++round) {
    for (Index face = 0; face < mesh.neighbours.size(); ++face) {
      if (!mesh.is_periodic(face)) continue;
      const Corners own = ascending(mesh.face_corners(face)),
                    other = ascending(mesh.face_corners(mesh.neighbours[face]));
      for (int i = 0; i < size_of(own); ++i) first[own[i]] = std::min(first[own[i]], first[other[i]]);
    }
  }
  return first;
}

std::vector<Point> join_periodic(Mesh& mesh, const std::vector<PeriodicPair>& pairs) {
  std::vector<Match> matches =
      transformed(pairs, [&](const PeriodicPair& pair) { return Match(mesh, pair); });
  if (!std::all_of(matches.begin(), matches.end(), [](const Match& match) { return match.in_order; })) {
    mesh = renumbered(mesh, matches);
    matches.clear();
    for (const PeriodicPair& pair : pairs) matches.emplace_back(mesh, pair);
  }
  std::vector<Point> translations;
  for (const Match& match : matches) {
    translations.push_back(match.translation);
    if (mesh.neighbours[match.faces.front().first] == match.faces.front().second) continue;
    // The two sides of a face must agree on its normal to the last bits, or it makes energy.
    for (const auto& [vertex, image] : match.images)
      mesh.vertices[image] = mesh.vertices[vertex] + match.translation;
    for (const auto& [face, image] : match.faces) {
      mesh.neighbours[face] = image;
      mesh.neighbours[image] = face;
    }
  }
  return translations;
}

}  // namespace dgwave
