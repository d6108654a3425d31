#include "solver/scene/wavenumber_bounds.hpp"

#include <set>

#include "core/bisection.hpp"
#include "mesh/geometry.hpp"
#include "mesh/hexahedra.hpp"

namespace dgwave {
namespace {

/// The cells between two heights.
struct Row {
  double low, high, material;
  double speed;  // of its slowest wave; 0 where decay does not follow from that
  auto operator<=>(const Row&) const = default;
};

/// Whether only the top and the bottom have a wall, and one each. Any other would scatter.
bool has_plain_walls(const Scene& scene, double rounding) {
  const Mesh& mesh = scene.mesh;
  const int up = mesh.dim - 1;
  std::set<std::array<Index, 2>> walls;  // the side, and its wall
  for (std::size_t face = 0; face < mesh.neighbours.size(); ++face) {
    const Index wall = scene.assignment.wall(face);
    if (wall == no_index || !mesh.owns(cell_of(face)) || scene.pml.is_behind(face)) continue;
    const double height = face_centre(mesh, face)[up];
    walls.insert({height < mesh.bounds.min[up] + rounding   ? 0
                  : height > mesh.bounds.max[up] - rounding ? 1
                                                            : no_index,
                  wall});
  }
  Index least_side = 0;
  return std::ranges::all_of(mesh.distribution.united(walls), [&](const std::array<Index, 2>& each) {
    return each[0] != no_index && each[0] >= std::exchange(least_side, each[0] + 1);
  });
}

/// From the bottom up, without overlaps. None unless the scene is flat layers of bricks.
std::vector<Row> rows_of(const Scene& scene) {
  const Mesh& mesh = scene.mesh;
  const int up = mesh.dim - 1;
  const double rounding = 1e-9 * norm(mesh.bounds.extent());
  bool has_others = std::ranges::any_of(scene.periods, [&](const Point& way) { return way[up] != 0; });
  std::set<Row> own;
  for (std::size_t cell = 0; cell < mesh.size() && !has_others; ++cell) {
    const Index material = scene.assignment.material(cell);
    has_others = mesh.shape(cell) != CellShape::hex || is_uneven(mesh, cell) ||
                 scene.model.materials[material].varying;
    const Bounds bounds = cell_bounds(mesh, cell);
    const Medium& medium = scene.medium(cell);
    own.insert({bounds.min[up], bounds.max[up], static_cast<double>(material),
                medium.tensor.empty() && medium.damping == 0 ? medium.slowest() : 0});
  }
  if (mesh.distribution.any(has_others) || !has_plain_walls(scene, rounding)) return {};
  std::vector<Row> rows;
  for (const Row& row : mesh.distribution.united(own)) {
    if (rows.empty() || row.low > rows.back().high - rounding) {
      rows.push_back(row);
    } else if (row.material != rows.back().material) {
      return {};
    } else {
      rows.back().high = std::max(rows.back().high, row.high);
    }
  }
  return rows;
}

/// Around the sources of all shots. None if anything else starts waves.
std::optional<Bounds> bounds_of_sources(const Model& model) {
  bool has_others =
      !model.initial.empty() || !model.ports.empty() || model.sources.empty() ||
      std::ranges::any_of(model.walls, [](const Wall& wall) { return wall.signal.has_value(); });
  Bounds bounds;
  model.for_shots([&](const Shot& shot) {
    for (const Source& source : shot.sources) {
      has_others = has_others || source.wave || source.transducer || source.has_surface();
      for (const Emitter& emitter : source.emitters) bounds.include(emitter.position);
    }
  });
  return has_others ? std::nullopt : std::optional(bounds);
}

template <class Holds>
double largest_that(const Holds& holds) {
  return std::exp2(bisect(-128, 128, 1.0 / 64, [&](double power) { return holds(std::exp2(power)); }));
}

}  // namespace

WavenumberBounds::WavenumberBounds(const Scene& scene, double share) : share_(share) {
  const std::size_t materials = scene.model.materials.size();
  const std::optional<Bounds> sources = materials > 1 ? bounds_of_sources(scene.model) : std::nullopt;
  if (!sources) return;
  const std::vector<Row> rows = rows_of(scene);
  const int up = scene.mesh.dim - 1;
  for (Index material = 0; material < materials && !rows.empty(); ++material) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const Row& row : rows) {
      if (row.material == material) std::tie(low, high) = std::pair(std::min(low, row.low), row.high);
    }
    const double from = std::min(high, sources->max[up]), to = std::max(low, sources->min[up]);
    std::vector<Crossing>& path = paths_.emplace_back();
    for (const Row& row : rows) {
      const double thickness = std::min(row.high, to) - std::max(row.low, from);
      if (thickness > 0 && row.speed > 0) path.push_back({thickness, row.speed});
    }
  }
}

bool WavenumberBounds::arrives(Index material, double wavenumber, double omega) const {
  double decay = 0;
  for (const auto& [thickness, speed] : paths_[material])
    decay += thickness * std::sqrt(std::max(0.0, wavenumber * wavenumber - std::pow(omega / speed, 2)));
  return std::exp(-decay) > share_;
}

double WavenumberBounds::speed(Index material, double omega) const {
  return omega / largest_that([&](double trial) { return arrives(material, trial, omega); });
}

double WavenumberBounds::omega(Index material, double wavenumber) const {
  return largest_that([&](double trial) { return !arrives(material, wavenumber, trial); });
}

}  // namespace dgwave
