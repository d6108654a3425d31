#include "solver/pml/backward.hpp"

#include <set>

#include "solver/model/anisotropy.hpp"

namespace dgwave {

namespace {

/// Where a permittivity is negative at some frequency, its surfaces carry plasmons. On a film these run
/// backwards.
bool carries_plasmons(const Scene& scene, int side) {
  std::set<Index> materials;
  for (const Index face : scene.faces_behind(side))
    materials.insert(scene.assignment.material(cell_of(face)));
  return materials.size() > 1 && std::ranges::any_of(materials, [&](Index material) {
           const Loss& loss = scene.media.rows()[material].loss;
           return !loss.empty() &&
                  std::ranges::any_of(LossBand{scene.band.low / 10, 30 * scene.band.high}.omegas(400),
                                      [&](double omega) {
                                        const Complex permittivity = loss.compliance(0, omega);
                                        return -permittivity.real() > 0.5 * std::abs(permittivity.imag());
                                      });
         });
}

}  // namespace

double backward_share(const Scene& scene, int side) {
  // For Maxwell's equations the damping acts on half of the energy.
  const double margin =
      1.5 *
      (scene.model.equation == Equation::elastic || scene.model.equation == Equation::acoustics ? 1 : 2);
  std::set<Index> rows;
  for (Index cell = 0; cell < scene.mesh.size(); ++cell) {
    if (!scene.medium(cell).tensor.empty() && (scene.pml.sides_of(cell) >> side & 1) != 0)
      rows.insert(scene.media.row(cell));
  }
  for (const Index face : scene.faces_behind(side)) {
    if (!scene.medium(cell_of(face)).tensor.empty()) rows.insert(scene.media.row(cell_of(face)));
  }
  // A medium that varies has a row for each cell, and those near each other are alike.
  const std::vector<Index> all(rows.begin(), rows.end());
  const std::size_t stride = all.size() / 500 + 1;
  const Anisotropy anisotropy(scene.model.equation, scene.mesh.dim);
  double most = 0;
#pragma omp parallel for schedule(static) reduction(max : most) if (all.size() > 10)
  for (std::size_t i = 0; i < all.size(); i += stride)
    most = std::max(most, anisotropy.backwardness(scene.media.rows()[all[i]], side / 2));
  return std::max(margin * most, carries_plasmons(scene, side) ? 0.5 : 0);
}

}  // namespace dgwave
