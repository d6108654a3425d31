#include "mesh/model_changes.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mesh/geometry.hpp"

namespace dgwave {

ModelMeasures model_measures(const Mesh& mesh) {
  ModelMeasures measures{0, std::vector<double>(mesh.groups.model.value().drawn_areas.size())};
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    if (mesh.is_added(cell)) continue;
    measures.volume += straight_measure(mesh, cell);
    for (const Index face : mesh.faces_of(cell)) {
      const std::vector<int>& groups = mesh.groups.labels[mesh.face_labels[face]];
      if (!groups.empty()) measures.areas.at(groups.front()) += face_measure(mesh, face);
    }
  }
  return measures;
}

std::vector<std::string> large_changes(const Mesh& mesh) {
  const ModelRecord& model = mesh.groups.model.value();
  const auto [volume, areas] = model_measures(mesh);
  std::vector<std::string> changes;
  if (std::abs(volume / model.volume - 1) > 0.005)
    changes.push_back(fmt::format("the volume from {:.4g} to {:.4g} m³", model.volume, volume));
  const double all = std::accumulate(model.exposed_areas.begin(), model.exposed_areas.end(), 0.0);
  for (std::size_t number = 1; number < areas.size(); ++number) {
    const double exposed = model.exposed_areas[number];
    if (std::abs(areas[number] - exposed) > std::max(0.05 * exposed, 0.005 * all))
      changes.push_back(fmt::format("'{}' from {:.3g} to {:.3g} m²", mesh.groups.surfaces[number - 1].name,
                                    exposed, areas[number]));
  }
  return changes;
}

}  // namespace dgwave
