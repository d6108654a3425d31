#include "solver/space/metals.hpp"

#include <numbers>

#include "fitting/passive_fit.hpp"

namespace dgwave {
namespace {

/// Z / s, which is passive in the way that a compliance is.
fitting::PassiveSum inductance_of(const Medium& metal, const LossBand& band, double error, double reach) {
  fitting::Demands demands;
  for (const double omega : band.omegas(48)) {
    const Complex s(0, omega), impedance = metal.impedance(omega);
    demands.push_back({omega,
                       impedance / s,
                       {s / (error * std::max(impedance.real(), 1e-3 * std::abs(impedance))),
                        s / Complex(0, error * std::abs(impedance))}});
  }
  const fitting::Limits limits{.reach = reach, .least_damping = 0.2, .has_constant = false, .conducts = true};
  return fitting::fit_strengths(demands, fitting::fewest_poles({demands}, limits, 12).poles, limits);
}

FitComparison compared(const std::string& key, const Medium& metal, const WallFit& fit, double own,
                       const LossBand& band) {
  FitComparison found{key,
                      2 * static_cast<int>(fit.reflection.pairs.size()),
                      false,
                      {},
                      {{"resistance", "Ω"}, {"reactance", "Ω"}}};
  for (const double omega : band.omegas(61)) {
    const Complex reflection = fit.reflection.at({0, omega}),
                  fitted = own * (1.0 + reflection) / (1.0 - reflection), target = metal.impedance(omega);
    found.frequencies.push_back(omega / (2 * std::numbers::pi));
    found.curves[0].target.push_back(target.real());
    found.curves[0].fit.push_back(fitted.real());
    found.curves[1].target.push_back(target.imag());
    found.curves[1].fit.push_back(fitted.imag());
  }
  return found;
}

}  // namespace

std::vector<WallFit> fit_metals(const Space& space, double bound, const std::vector<WallFit>* earlier,
                                std::vector<FitComparison>& comparisons, std::vector<Warning>& warnings) {
  const Model& model = space.model;
  // A metal's poles hardly touch the fields, so they need only lie in the stable region.
  const double top = 2 * std::numbers::pi * space.band.high,
               reach = std::min(0.3 * bound / space.scales.time(), 6 * top);
  std::vector<std::pair<Medium, fitting::PassiveSum>>
      known;  // a modeller's file may give hundreds of groups one metal
  std::vector<WallFit> fits;
  for (const auto& [wall, material] : meetings_of(space, earlier)) {
    const bool is_region = wall >= model.walls.size();
    const Medium& metal =
        is_region ? model.materials[wall - model.walls.size()].medium : model.walls[wall].metal.value();
    const std::string key = is_region ? "materials." + model.materials[wall - model.walls.size()].group
                                      : "boundaries." + model.walls[wall].group;
    const double own = wall_impedance(space, material);
    const LossBand band = band_for(metal, space.band);
    if (earlier != nullptr) {
      fits.push_back((*earlier)[fits.size()]);
    } else {
      auto found = std::ranges::find(known, metal, &decltype(known)::value_type::first);
      if (found == known.end())
        found =
            known.emplace(found, metal, inductance_of(metal, band, model.loss_fit.attenuation / 2, reach));
      fits.push_back(
          {space.band.high,
           fitting::reflection_of(found->second.quickened(1 / top).scaled(top / own)).quickened(top)});
    }
    fits.back().wall = wall;
    fits.back().material = material;
    if (fits.size() > 1 && fits[fits.size() - 2].wall == wall) continue;
    const double error =
        comparisons.emplace_back(compared(key, metal, fits.back(), own, band)).curves[0].error();
    if (error > 3 * model.loss_fit.attenuation)
      warnings.push_back(
          {key,
           fmt::format("the fit misses the surface resistance by up to {:.2g}%. Its poles are held to what "
                       "the time step allows, so refine the mesh, or narrow the band with `loss_fit`.",
                       100 * error)});
    if (!is_region && std::abs(metal.gamma(top)) < 5 * std::abs(space.media.rows()[material].gamma(top)))
      refuse(key + ".conductivity",
             "at {:.3g} Hz this is too poor a conductor for a surface impedance to stand for it. Mesh it as "
             "a region.",
             space.band.high);
  }
  return fits;
}

}  // namespace dgwave
