#include "mesh/surface.hpp"

#include <map>

#include "mesh/geometry.hpp"
#include "mesh/mortars.hpp"

namespace dgwave {
namespace {

/// A face's edge (in 2D, its end), and the way along it that the face's outward normal gives.
struct Ridge {
  std::array<Index, 2> ends;
  int sense;
};

std::vector<Ridge> ridges_of(const Mesh& mesh, Index face) {
  const std::vector<Index> loop = face_loop(mesh, face);
  if (mesh.dim == 2) return {{{loop[1], loop[1]}, 1}, {{loop[0], loop[0]}, -1}};
  std::vector<Ridge> ridges;
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const Index from = loop[i], to = loop[(i + 1) % loop.size()];
    ridges.push_back({{std::min(from, to), std::max(from, to)}, from < to ? 1 : -1});
  }
  return ridges;
}

/// Whether a patch, given as faces with the sign of its normal against theirs, must be turned over.
bool is_reversed(const Mesh& mesh, const std::vector<std::pair<Index, int>>& patch, bool closed) {
  const Point origin = face_centre(mesh, patch.front().first);
  Point area{};
  double volume = 0;
  bool on_boundary = true;
  for (const auto& [face, sign] : patch) {
    const CellGeometry geometry = cell_geometry(mesh, cell_of(face));
    const Point normal = -sign * mesh.topology(cell_of(face)).face_ratio() * geometry.measure *
                         geometry.gradients[face_of(face)];
    area = area + normal;
    volume += dot(normal, face_centre(mesh, face) - origin);
    on_boundary = on_boundary && mesh.is_boundary(face);
  }
  if (closed) return volume < 0;
  if (on_boundary) return false;
  return *std::max_element(area.begin(), area.end(),
                           [](double a, double b) { return std::abs(a) < 0.999 * std::abs(b); }) < 0;
}

}  // namespace

Surface orient_surface(const Mesh& mesh, const std::vector<int>& groups) {
  std::map<Index, int> signs;
  std::map<std::array<Index, 2>, std::vector<std::pair<Index, int>>> meetings;
  const std::map<Index, std::vector<Index>> mortars = mortars_of(mesh);
  for (const Index face : faces_in(mesh, groups)) {
    if (signs.contains(mesh.neighbours[face]) || mortars.contains(face)) continue;
    signs[face] = 0;
    for (const Ridge& ridge : ridges_of(mesh, face)) meetings[ridge.ends].emplace_back(face, ridge.sense);
  }

  Surface surface;
  for (auto& [seed, seed_sign] : signs) {
    if (seed_sign != 0) continue;
    std::vector<std::pair<Index, int>> patch{{seed, seed_sign = 1}};
    bool closed = true;
    for (std::size_t i = 0; i < patch.size(); ++i) {
      const auto [face, sign] = patch[i];
      for (const Ridge& ridge : ridges_of(mesh, face)) {
        const auto& meeting = meetings[ridge.ends];
        closed = closed && meeting.size() == 2;
        if (meeting.size() != 2) continue;
        const auto [other, sense] = meeting[meeting[0].first == face ? 1 : 0];
        if (signs[other] == 0) patch.emplace_back(other, signs[other] = -sign * ridge.sense * sense);
      }
    }
    surface.closed = surface.closed && closed;
    const bool reversed = is_reversed(mesh, patch, closed);
    for (const auto& [face, sign] : patch) {
      const Index beyond = mesh.neighbours[face];
      const double share =
          mortars.contains(beyond) ? 1.0 / static_cast<double>(mortars.at(beyond).size()) : 1;
      surface.faces.push_back((sign > 0) != reversed ? SurfaceFace{face, beyond, 1, share}
                                                     : SurfaceFace{beyond, face, share, 1});
    }
  }
  return surface;
}

}  // namespace dgwave
