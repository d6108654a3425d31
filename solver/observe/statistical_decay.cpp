#include "solver/observe/statistical_decay.hpp"

#include <numbers>

#include "solver/observe/responses.hpp"

namespace dgwave {

std::vector<StatisticalDecay> statistical_decays(const Space& space, const std::vector<WallFit>& fits) {
  const Mesh& mesh = space.mesh;
  std::map<std::pair<Index, Index>, double> areas;  // by wall and material
  double volume = 0, flow = 0, all = 0;
  for (std::size_t cell = 0; cell < mesh.size() && mesh.dim == 3; ++cell) {
    if (mesh.is_added(cell)) continue;
    const double measure = space.measures[cell] * std::pow(space.scales.length, 3);
    volume += measure;
    flow += measure * space.medium(cell).speeds[0];
    for (const Index face : mesh.faces_of(cell)) {
      const Index beyond = mesh.neighbours[face];
      const Index wall = beyond != no_index && mesh.is_added(cell_of(beyond)) ? space.assignment.pml_wall()
                                                                              : space.assignment.wall(face);
      if (wall == no_index) continue;
      areas[{wall, space.assignment.material(cell)}] += face_measure(mesh, face);
      all += face_measure(mesh, face);
    }
  }
  std::vector<StatisticalDecay> decays;
  for (const room::Band& band : all > 0 ? bands_of(space) : std::vector<room::Band>()) {
    double absorbing = 0;
    for (const auto& entry : areas) {
      const auto fit = std::ranges::find(
          fits, entry.first, [](const WallFit& each) { return std::pair(each.wall, each.material); });
      absorbing +=
          entry.second * (fit != fits.end() && fit->target
                              ? room::diffuse_absorption(room::cayley(fit->target->reflection(band.nominal)))
                          : space.model.walls[entry.first.first].exterior == Exterior::matched ? 1
                                                                                               : 0);
    }
    const std::optional<room::Air>& air = space.model.room.value().air;
    const double in_air = air ? 8 * volume * air->attenuation(band.nominal) : 0, mean = absorbing / all;
    const double factor = 24 * std::numbers::ln10 * volume * volume / flow;
    decays.push_back({band.nominal, mean, factor / (absorbing + in_air),
                      factor / (in_air - all * std::log1p(-std::min(mean, 1.0)))});
  }
  return decays;
}

}  // namespace dgwave
