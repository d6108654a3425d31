#include "solver/scene/pml_region.hpp"

#include "core/error.hpp"
#include "mesh/extrusion.hpp"
#include "mesh/parts.hpp"

namespace dgwave {
namespace {

constexpr std::array all_sides{0, 1, 2, 3, 4, 5};
/// A mesh that follows the layer's edge does so but for rounding.
constexpr double least_depth = 1e-6;

}  // namespace

std::string side_name(int side) {
  return fmt::format("{}{}", "xyz"[side / 2], side % 2 == 0 ? "min" : "max");
}

PmlRegion::PmlRegion(const Model& model, const Mesh& mesh, const std::vector<Point>& periods) : mesh_(mesh) {
  if (!model.pml) return;
  const double thickness = model.pml->thickness;
  const std::vector<int>& named = model.pml->sides;
  for (int side = 0; side < 6; ++side) {
    const bool periodic = std::any_of(periods.begin(), periods.end(), [&](const Point& period) {
      return std::abs(period[side / 2]) > 1e-9 * norm(period);
    });
    const bool possible = !periodic && side < 2 * mesh.dim;
    const bool is_named = std::count(named.begin(), named.end(), side) > 0;
    if (is_named && !possible) {
      refuse("pml.sides", "the mesh is {}, so no layer can lie at {}. Remove that side.",
             periodic ? fmt::format("periodic along {}", "xyz"[side / 2]) : "2D", side_name(side));
    }
    if (is_named || (named.empty() && possible)) extent_.sides |= 1 << side;
    extent_.backs[side] = mesh.bounds.side(side);
    extent_.fronts[side] = extent_.backs[side] + (side % 2 == 0 ? thickness : -thickness);
  }
  if (empty())
    refuse("pml", "the mesh is periodic along every axis, which leaves no side for a layer. Remove it.");
  for (int axis = 0; axis < mesh.dim; ++axis) {
    const int layers = (has_side(2 * axis) ? 1 : 0) + (has_side(2 * axis + 1) ? 1 : 0);
    if (layers * thickness < mesh.bounds.extent()[axis]) continue;
    refuse("pml.thickness",
           "the layer lies inside the mesh, which measures only {:.6g} m along {}, so it would fill it. "
           "Enlarge the "
           "mesh, thin the layer, or name its `sides`.",
           mesh.bounds.extent()[axis], "xyz"[axis]);
  }
  find_added_slabs();
}

void PmlRegion::find_added_slabs() {
  std::array<Bounds, 6> beyond;
  for (std::size_t cell = 0; cell < mesh_.size(); ++cell) {
    if (!mesh_.is_added(cell)) continue;
    for (const Index vertex : mesh_.vertices_of(cell)) {
      const Point& point = mesh_.vertices[vertex];
      for (int side = 0; side < 6; ++side) {
        if (signed_depth(side, point) < 1 || !has_side(side) || lies_on_side(mesh_.bounds, side, point))
          continue;
        beyond[side].include(point);
      }
    }
  }
  for (int side = 0; side < 6; ++side) {
    const Bounds all = merged_bounds(mesh_.distribution, beyond[side]);
    if (all.min[0] == HUGE_VAL) continue;
    extent_.outside |= 1 << side;
    extent_.fronts[side] = all.side(side ^ 1);
    extent_.backs[side] = all.side(side);
  }
}

double PmlRegion::signed_depth(int side, const Point& point) const {
  return (point[side / 2] - extent_.fronts[side]) / (extent_.backs[side] - extent_.fronts[side]);
}

double PmlRegion::depth(int side, const Point& point) const {
  const double depth = has_side(side) ? signed_depth(side, point) : 0;
  return depth > least_depth ? depth : 0;
}

bool PmlRegion::holds(const Point& point) const {
  return std::ranges::any_of(all_sides, [&](int side) { return depth(side, point) > 0; });
}

int PmlRegion::sides_of(std::size_t cell) const {
  if (empty()) return 0;
  Bounds bounds;
  for (const Index vertex : mesh_.vertices_of(cell)) bounds.include(mesh_.vertices[vertex]);
  int sides = 0;
  for (int side = 0; side < 6; ++side) {
    if (has_side(side) && signed_depth(side, side % 2 == 0 ? bounds.max : bounds.min) >= -least_depth)
      sides |= 1 << side;
  }
  return sides;
}

bool PmlRegion::is_behind(std::size_t face) const {
  return std::ranges::any_of(all_sides, [&](int side) { return is_behind(face, side); });
}

bool PmlRegion::is_behind(std::size_t face, int side) const {
  if (!has_side(side) || depth(side, face_centre(mesh_, face)) == 0) return false;
  const Point inward = cell_geometry(mesh_, cell_of(face)).gradients[face_of(face)];
  return (side % 2 == 0 ? 1 : -1) * inward[side / 2] > 0.7 * norm(inward);
}

UsableDepths usable_depths(const Mesh& mesh, const PmlRegion& pml, int side,
                           const std::vector<Index>& first) {
  std::vector<std::uint8_t> held(mesh.vertices.size());
  for (Index cell = 0; cell < mesh.size(); ++cell) {
    if ((pml.sides_of(cell) >> side & 1) != 0) continue;
    for (const Index vertex : mesh.vertices_of(cell)) held[first[vertex]] = 1;
  }
  mesh.vertex_distribution.update_ring(held);
  UsableDepths depths;
  double sum = 0, count = 0, deepest = 0;
  for (std::size_t vertex = 0; vertex < held.size(); ++vertex) {
    const double depth = depths.by_vertex.emplace_back(pml.depth(side, mesh.vertices[vertex]));
    if (held[vertex] == 0 || depth == 0 || !mesh.vertex_distribution.owns(vertex)) continue;
    sum += depth;
    deepest = std::max(deepest, depth);
    ++count;
  }
  mesh.distribution.add_up({&sum, &count});
  deepest = mesh.distribution.max(deepest);
  // Hexahedra end in a plane, so nothing is ragged.
  const double front =
      mesh.has_hexahedra() ? std::min(0.99, deepest) : std::min(0.5, sum / std::max(1.0, count));
  depths.thickness = 1 - front;
  for (std::size_t vertex = 0; vertex < held.size(); ++vertex)
    depths.by_vertex[vertex] =
        held[first[vertex]] != 0 ? 0 : std::max(0.0, depths.by_vertex[vertex] - front) / depths.thickness;
  return depths;
}

}  // namespace dgwave
