#include "mesh/top_surface.hpp"

#include "mesh/layers.hpp"

namespace dgwave {

TopSurface::TopSurface(const Mesh& mesh, bool with_sea) : mesh_(mesh), up_(mesh.dim - 1) {
  const std::vector<bool> is_sea = sea_labels(mesh.groups);
  const auto counts = [&](std::size_t cell) {
    return !mesh.is_added(cell) && (with_sea || !is_sea[mesh.cell_labels[cell]]);
  };
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    for (const Index face : mesh.faces_of(cell)) {
      if (!counts(cell) || (mesh.neighbours[face] != no_index && counts(cell_of(mesh.neighbours[face]))))
        continue;
      if (const Point inward = inward_at(mesh, face); inward[up_] > -1e-3 * norm(inward)) continue;
      faces_.push_back(face);
      const Bounds own = cell_bounds(mesh, cell);
      const Point margin = Locator::tolerance * own.extent();
      bounds_.push_back({own.min - margin, own.max + margin});
      is_level_ = is_level_ && std::abs(face_centre(mesh, face)[up_] - mesh.bounds.max[up_]) <= margin[up_];
    }
  }
  for (int axis = 0; axis < up_; ++axis)
    counts_[axis] = 1 + static_cast<std::size_t>(std::pow(static_cast<double>(faces_.size()), 1.0 / up_));
  buckets_.resize(counts_[0] * counts_[1]);
  for (Index number = 0; number < faces_.size(); ++number) {
    const auto& [min, max] = bounds_[number];
    for (std::size_t i = bucket_along(0, min[0]); i <= bucket_along(0, max[0]); ++i) {
      for (std::size_t j = bucket_along(1, min[1]); j <= bucket_along(1, max[1]); ++j)
        buckets_[i * counts_[1] + j].push_back(number);
    }
  }
}

std::size_t TopSurface::bucket_along(int axis, double coordinate) const {
  const auto count = static_cast<double>(counts_[axis]);
  return static_cast<std::size_t>(std::clamp(
      count * (coordinate - mesh_.bounds.min[axis]) / mesh_.bounds.extent()[axis], 0.0, count - 1));
}

/// Newton's method in the face's own coordinates, with the slopes of the straight face.
std::optional<TopSurface::Hit> TopSurface::hit(std::size_t face, const Point& point) const {
  const std::size_t cell = cell_of(face);
  const Topology& topology = mesh_.topology(cell);
  const auto on_face = [&](double u, double v) {
    return topology.on_face(face_of(face), {topology.shape == CellShape::hex ? 0 : 1 - u - v, u, v, 0});
  };
  const double size = std::pow(face_measure(mesh_, face), 1.0 / up_);
  double u = 0, v = 0;
  for (int round = 0; round < 40; ++round) {
    const CellPoint place = on_face(u, v);
    const Point straight = straight_position(mesh_, cell, place);
    const Point found = round == 0 ? straight : position_of(mesh_, cell, place), miss = point - found;
    if (round > 0 && std::hypot(miss[0], up_ > 1 ? miss[1] : 0) < 1e-9 * size + 1e-15 * norm(point)) {
      if (topology.depth(place) < -Locator::tolerance) break;
      return Hit{{cell, place}, found[up_], size};
    }
    const Point a = straight_position(mesh_, cell, on_face(u + 1, v)) - straight;
    const Point b = up_ > 1 ? straight_position(mesh_, cell, on_face(u, v + 1)) - straight : Point{0, 1, 0};
    const double area = a[0] * b[1] - a[1] * b[0];
    u += (miss[0] * b[1] - miss[1] * b[0]) / area;
    v += up_ > 1 ? (a[0] * miss[1] - a[1] * miss[0]) / area : 0;
    if (!(std::abs(u) + std::abs(v) < 10)) break;
  }
  return std::nullopt;
}

std::optional<TopSurface::Hit> TopSurface::over(const Point& point) const {
  std::optional<Hit> highest;
  for (const Index number : buckets_[bucket_along(0, point[0]) * counts_[1] + bucket_along(1, point[1])]) {
    Point level = bounds_[number].min;
    std::copy_n(point.begin(), up_, level.begin());
    if (!bounds_[number].contains(level)) continue;
    const std::optional<Hit> found = hit(faces_[number], point);
    if (found && (!highest || found->height > highest->height)) highest = found;
  }
  return highest;
}

double TopSurface::height_over(const Point& point) const {
  const std::optional<Hit> own = over(point);
  const double height = mesh_.distribution.max(own ? own->height : -HUGE_VAL);
  return height > -HUGE_VAL ? height : point[up_];
}

}  // namespace dgwave
