#include "solver/losses/plan.hpp"

#include <numbers>

#include "core/lists.hpp"
#include "solver/scene/band.hpp"
#include "solver/scene/conductors.hpp"

namespace dgwave {
namespace {

/// By material: whether its typical element carries the waves in it, or follows their decay.
std::vector<bool> resolved_materials(const Scene& scene, const Orders& orders) {
  std::vector<std::vector<double>> excesses(scene.model.materials.size());
  const double omega = 2 * std::numbers::pi * scene.band.high;
  for (std::size_t cell = 0; cell < scene.mesh.size(); ++cell) {
    const Index material = scene.assignment.material(cell);
    const bool borders = std::ranges::any_of(scene.mesh.faces_of(cell), [&](Index face) {
      return !scene.mesh.is_boundary(face) &&
             scene.assignment.material(cell_of(scene.mesh.neighbours[face])) != material;
    });
    if (!borders || scene.mesh.is_added(cell) || !scene.mesh.owns(cell)) continue;
    const CellGeometry geometry = straight_geometry(scene.mesh, cell);
    for (const Index face : scene.mesh.faces_of(cell)) {
      if (scene.mesh.is_boundary(face) ||
          scene.assignment.material(cell_of(scene.mesh.neighbours[face])) == material)
        continue;
      // Only the height over the surface counts. A decay takes fewer nodes than a wave of its length.
      const double length = 2 * std::numbers::pi / std::abs(scene.medium(cell).gamma(omega));
      excesses[material].push_back(1 / norm(geometry.gradients[face_of(face)]) /
                                   (1.5 * resolving_edge(scene.mesh.shape(cell), orders[cell], length)));
    }
  }
  return transformed(excesses, [&](std::vector<double>& each) {
    return scene.mesh.distribution.median(std::move(each)) <= 1;
  });
}

/// An electric field that is given within a conductor dies at once, which a fit for the band would leave out.
bool must_follow_decay(const Scene& scene, Index material, const Medium& medium) {
  constexpr double affordable = 3e5;  // decay times, which take some 20,000 steps
  if (!medium.loss.empty() || medium.damping * scene.model.end > affordable) return false;
  return std::ranges::any_of(scene.model.initial, [&](const auto& entry) {
    return scene.traits.fields[entry.first].is_force &&
           scene.mesh.distribution.any(
               std::ranges::any_of(cells_holding(scene.mesh, entry.second),
                                   [&](Index cell) { return scene.assignment.material(cell) == material; }));
  });
}

void require_covered(const Medium& medium, const LossBand& band, const std::string& key,
                     std::vector<Warning>& warnings) {
  if (!medium.loss.table) return;
  const LossBand covered = band_for(medium, band);
  const double first = medium.loss.table->begin()->first, last = medium.loss.table->rbegin()->first;
  const std::string finding = fmt::format(
      "the table covers {:.4g} to {:.4g} Hz, which are wavelengths of {:.3g} to {:.3g} m, and the run holds "
      "{:.4g} to {:.4g} Hz",
      first, last, 299792458 / last, 299792458 / first, band.low, band.high);
  if (covered.high < 1.05 * covered.low || covered.high < 0.3 * band.high)
    refuse(key + ".file", "{}. Check the table's units, or change the signal.", finding);
  if (covered.high < 0.7 * band.high || covered.low > std::max(1.3 * band.low, 0.25 * band.high))
    warnings.push_back({key + ".file", finding + ". Outside the table the medium is a guess."});
}

std::string metal_notice(const Conductor& conductor, double resolving_size) {
  std::string text = fmt::format(
      "fields reach only {:.2g} m into this conductor, less than its elements resolve. So it is solved as a "
      "`metal` wall, with its loss and at no cost to the time step, and holds no field itself.",
      conductor.depth);
  if (conductor.is_opaque()) return text;
  return text + fmt::format(
                    " Where its surface is curved, that loss may be {:.0f}% off; elements as thin as {:.2g} "
                    "m would avoid it.",
                    35 * conductor.depth / conductor.thickness, resolving_size);
}

}  // namespace

std::vector<Medium> typical_media(const Scene& scene, Index material) {
  std::vector<Medium> chosen;
  const std::vector<Medium>& rows = scene.media.rows();
  if (!scene.model.materials[material].varying) return {rows[material]};
  const std::vector<double> omegas = scene.band.omegas(2);
  const int last = static_cast<int>(rows[material].speeds.size()) - 1;
  const Distribution& distribution = scene.mesh.distribution;
  std::vector<std::pair<double, const Medium*>> all{{-1, &rows[material]}};  // with their order in the whole
  for (const Index cell : scene.media.special_cells()) {
    if (scene.assignment.material(cell) == material)
      all.emplace_back(distribution.number(cell), &scene.medium(cell));
  }
  for (const auto& [cell, jump] : scene.media.jumps()) {
    if (scene.assignment.material(cell) == material)
      all.emplace_back(max_cells + distribution.number(cell), &jump.lossiest);
  }
  // The greatest and the least loss, at each end of the band.
  for (const auto& [wave, omega, sign] :
       {std::tuple(0, omegas[1], 1), {last, omegas[0], 1}, {0, omegas[1], -1}, {last, omegas[0], -1}}) {
    std::pair<Distribution::Key, const Medium*> first{{HUGE_VAL}, &rows[material]};
    for (const auto& [place, medium] : all) {
      const double loss = std::abs(medium->compliance(wave, omega) - 1.0);
      if (loss > 0 && -sign * loss < first.first[0]) first = {{-sign * loss, place}, medium};
    }
    const Medium found = scene.media.least(first.first, material, *first.second);
    if (std::ranges::none_of(chosen, [&](const Medium& each) {
          return each.loss == found.loss && each.damping == found.damping;
        }))
      chosen.push_back(found);
  }
  return chosen;
}

FitPlan plan_fits(const Scene& scene, const Orders& orders, const std::vector<double>& rates,
                  std::vector<Warning>& warnings) {
  const Model& model = scene.model;
  FitPlan plan{scene.band, std::vector<MaterialFit>(model.materials.size())};
  if (scene.band.high == 0) return plan;
  const bool electric = model.equation == Equation::maxwell || model.equation == Equation::maxwell_te;
  const std::vector<bool> resolved = resolved_materials(scene, orders);
  const std::vector<Conductor> conductors = find_conductors(scene, resolved);
  std::vector<std::vector<double>> own_rates(model.materials.size());
  std::vector<double> all_rates;
  for (std::size_t cell = 0; cell < rates.size(); ++cell) {
    if (!scene.mesh.owns(cell)) continue;
    own_rates[scene.assignment.material(cell)].push_back(rates[cell]);
    if (!conductors[scene.assignment.material(cell)].is_mirror) all_rates.push_back(rates[cell]);
  }
  const Distribution& distribution = scene.mesh.distribution;
  const double typical = distribution.median(all_rates),
               most = distribution.max(all_rates.empty() ? 0 : std::ranges::max(all_rates));
  for (Index material = 0; material < model.materials.size(); ++material) {
    const std::string key = "materials." + model.materials[material].group;
    const std::vector<Medium> media = typical_media(scene, material);
    const Medium& medium = media.front();
    MaterialFit& fit = plan.materials[material];
    if (!distribution.any(!own_rates[material].empty()) ||
        (medium.loss.empty() && medium.damping == 0 && !model.materials[material].conducts_unevenly))
      continue;
    require_covered(medium, scene.band, key, warnings);
    const std::string cause = medium.loss.empty() ? key + ".conductivity" : key;
    const double resolving_size = 4 / std::abs(medium.gamma(2 * std::numbers::pi * scene.band.high));
    if (conductors[material].is_mirror) {
      fit.kind = MaterialFit::Kind::metal;
      warnings.push_back({cause, metal_notice(conductors[material], resolving_size)});
      continue;
    }
    if (electric && !resolved[material] &&
        conductors[material].depth * std::abs(medium.gamma(scene.band.omegas(3)[1])) < 3)
      warnings.push_back(
          {cause,
           fmt::format("fields reach {:.2g} m into this conductor, which its elements do not resolve, so its "
                       "loss will be wrong. Make those at its surface about as thin as {:.2g} m.",
                       conductors[material].depth, resolving_size)});
    // Not the stiffest element's, which may step on a level of its own. A step that the case gives may allow
    // more.
    const double rate =
        std::max(std::min(most, 1.5 * std::max(typical, distribution.median(own_rates[material]))),
                 10 / model.step.value_or(HUGE_VAL));
    fit = fit_material(media, {scene.band, model.loss_fit},
                       must_follow_decay(scene, material, medium) ? HUGE_VAL : rate, electric);
    if (medium.loss.empty() && !fit.is_fitted() && !scene.media.is_anisotropic())
      fit.kind = MaterialFit::Kind::plain;
  }
  return plan;
}

FitPlan plan_of_unrecorded_fits(const Scene& scene, double first_end) {
  FitPlan plan{scene.band, {}};
  for (const bool perfect : unrecorded_perfect_conductors(scene, first_end))
    plan.materials.push_back({perfect ? MaterialFit::Kind::perfect : MaterialFit::Kind::plain});
  return plan;
}

}  // namespace dgwave
