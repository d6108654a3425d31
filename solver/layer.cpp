#include "solver/layer.hpp"

#include "core/error.hpp"

namespace dgwave {
namespace {

/// A mesh that follows the layer's edge does so but for rounding.
constexpr double least_depth = 1e-6;

}  // namespace

std::string side_name(int side) {
  return fmt::format("{}{}", "xyz"[side / 2], side % 2 == 0 ? "min" : "max");
}

Layer::Layer(const Model& model, const Mesh& mesh, const std::vector<Point>& periods) : mesh_(mesh) {
  if (!model.pml) return;
  thickness_ = model.pml->thickness;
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
    if (is_named || (named.empty() && possible)) sides_ |= 1 << side;
  }
  if (empty())
    refuse("pml", "the mesh is periodic along every axis, which leaves no side for a layer. Remove it.");
  for (int axis = 0; axis < mesh.dim; ++axis) {
    const int layers = (has_side(2 * axis) ? 1 : 0) + (has_side(2 * axis + 1) ? 1 : 0);
    if (layers * thickness_ < mesh.bounds.extent()[axis]) continue;
    refuse("pml.thickness",
           "the layer lies inside the mesh, which measures only {:.6g} m along {}, so it would fill it. "
           "Enlarge the "
           "mesh, thin the layer, or name its `sides`.",
           mesh.bounds.extent()[axis], "xyz"[axis]);
  }
}

double Layer::depth(int side, const Point& point) const {
  const int axis = side / 2;
  const double from_edge =
      side % 2 == 0 ? point[axis] - mesh_.bounds.min[axis] : mesh_.bounds.max[axis] - point[axis];
  const double depth = has_side(side) ? 1 - from_edge / thickness_ : 0;
  return depth > least_depth ? depth : 0;
}

bool Layer::holds(const Point& point) const {
  for (int side = 0; side < 6; ++side) {
    if (depth(side, point) > 0) return true;
  }
  return false;
}

int Layer::sides_of(std::size_t cell) const {
  if (empty()) return 0;
  Bounds bounds;
  for (int vertex = 0; vertex <= mesh_.dim; ++vertex) bounds.include(mesh_.corner(cell, vertex));
  int sides = 0;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const double reach =
        side % 2 == 0 ? bounds.max[axis] - mesh_.bounds.min[axis] : mesh_.bounds.max[axis] - bounds.min[axis];
    if (has_side(side) && reach <= (1 + least_depth) * thickness_) sides |= 1 << side;
  }
  return sides;
}

bool Layer::is_behind(std::size_t face) const {
  const Point inward = cell_geometry(mesh_, face / 4).gradients[face % 4];
  const Point centre = face_centre(mesh_, face);
  for (int side = 0; side < 6; ++side) {
    const double facing = (side % 2 == 0 ? 1 : -1) * inward[side / 2] / norm(inward);
    if (depth(side, centre) > 0 && facing > 0.7) return true;
  }
  return false;
}

}  // namespace dgwave
