#include "solver/scene/conductors.hpp"

namespace dgwave {

std::vector<bool> find_perfect_conductors(const Scene& scene, double duration,
                                          std::vector<Warning>& warnings) {
  const auto& [model, mesh, traits, periods, pml, assignment, media] = scene;
  constexpr double part_of_an_element = 0.03;
  const std::vector<Material>& materials = model.materials;
  std::vector<double> edges(materials.size());
  std::vector<double> cells(materials.size());
  double least_permeability = HUGE_VAL;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const Index material = assignment.material(cell);
    least_permeability = std::min(least_permeability, media.of_cell(cell).inertia);
    if (materials[material].varying || materials[material].medium.damping == 0 || mesh.is_added(cell))
      continue;
    edges[material] += mean_edge(mesh, cell);
    ++cells[material];
  }

  std::vector<bool> perfect(materials.size());
  for (std::size_t i = 0; i < materials.size(); ++i) {
    if (cells[i] == 0) continue;
    const Medium& medium = materials[i].medium;
    const double depth = medium.speeds[0] * std::sqrt(duration / medium.damping);  // sqrt(t / (mu sigma))
    const double edge = edges[i] / cells[i];
    const bool stiff = medium.damping * edge > 100 * medium.speeds[0];
    perfect[i] = stiff && depth * medium.inertia / least_permeability < part_of_an_element * edge;
    if (!perfect[i]) continue;
    warnings.push_back(
        {"materials." + materials[i].group + ".conductivity",
         fmt::format(
             "fields reach only {:.2g} m into this conductor during the run, against elements of {:.2g} m, "
             "so it is solved as a perfect conductor, at no cost to the time step.",
             depth, edge)});
  }
  return perfect;
}

}  // namespace dgwave
