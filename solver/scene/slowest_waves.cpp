#include "solver/scene/slowest_waves.hpp"

#include <numbers>

#include "mesh/geometry.hpp"

namespace dgwave {

SlowestWaves::SlowestWaves(const Scene& scene) : scene_(scene), thicknesses_(scene.model.materials.size()) {
  const Mesh& mesh = scene.mesh;
  std::vector<double> areas(thicknesses_.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (!scene.medium(cell).has_shear() || !mesh.owns(cell)) continue;
    const CellGeometry geometry = straight_geometry(mesh, cell);
    thicknesses_[scene.assignment.material(cell)] += 2 * geometry.measure;
    for (const Index face : mesh.faces_of(cell)) {
      const Index wall = scene.assignment.wall(face), beyond = mesh.neighbours[face];
      const bool wet = wall == no_index && beyond != no_index && scene.medium(cell_of(beyond)).is_fluid();
      if (!wet &&
          (wall == no_index || scene.is_open(face) || scene.model.walls[wall].exterior != Exterior::no_force))
        continue;
      if (!scene.model.sources.empty()) surface_share_ = std::min(surface_share_, wet ? 0.8 : 0.92);
      areas[scene.assignment.material(cell)] +=
          mesh.topology(cell).face_ratio() * geometry.measure * norm(geometry.gradients[face_of(face)]);
    }
  }
  surface_share_ = mesh.distribution.min(surface_share_);
  thicknesses_ = mesh.distribution.sums(std::move(thicknesses_));
  areas = mesh.distribution.sums(std::move(areas));
  for (std::size_t i = 0; i < areas.size(); ++i)
    thicknesses_[i] = areas[i] > 0 ? thicknesses_[i] / areas[i] : HUGE_VAL;
}

double SlowestWaves::of(std::size_t cell, double frequency) const {
  const Medium& medium = scene_.medium(cell);
  double speed = medium.slowest();
  if (scene_.media.is_graded(cell) && !scene_.mesh.is_added(cell)) {
    const Point centre = cell_centre(scene_.mesh, cell);
    for (const Index vertex : scene_.mesh.vertices_of(cell))
      speed = std::min(speed, scene_.media
                                  .given_at(scene_.model.materials, cell,
                                            0.1 * centre + 0.9 * scene_.mesh.vertices[vertex])
                                  .slowest());
  }
  if (const Jump* jump = scene_.media.jump_in(cell)) speed = std::min(speed, jump->slowest);
  if (!medium.has_shear() || frequency == 0) return speed;
  return std::min(surface_share_ * speed,
                  bending_speed(frequency, thicknesses_[scene_.assignment.material(cell)], speed));
}

double bending_speed(double frequency, double thickness, double shear_speed) {
  // Kirchhoff's plate, whose stiffness is about that of waves 1.5 times as fast as S waves.
  return 0.7 * std::sqrt(2 * std::numbers::pi * frequency * thickness * 1.5 * shear_speed / std::sqrt(12));
}

}  // namespace dgwave
