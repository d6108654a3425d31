#include "solver/scene/make_scene.hpp"

#include "core/lists.hpp"
#include "solver/scene/band.hpp"
#include "solver/scene/conductors.hpp"

namespace dgwave {
namespace {

/// Of a band's ends. A signal with a mean has no low end of its own.
constexpr double widest_band = 50;

/// Where the spectrum has risen to 3% of its peak.
double bottom_frequency(const SignalAnalysis& analysis) {
  const auto density = [](const SpectralLine& line) { return line.energy / line.frequency; };
  double peak = 0, bottom = analysis.top_frequency;
  // The lines are those of the slope's spectrum over the frequency, so a step's are largest at the low end.
  for (const SpectralLine& line : analysis.lines) peak = std::max(peak, density(line));
  for (const SpectralLine& line : analysis.lines) {
    if (density(line) > 0.03 * 0.03 * peak)
      bottom = std::min(bottom, &line == analysis.lines.data() ? 0 : line.frequency / 1.2);
  }
  return std::max(bottom, analysis.top_frequency / widest_band);
}

LossBand band_of_losses(const Scene& scene, const std::vector<Drive>& drives) {
  const Model& model = scene.model;
  LossBand band{HUGE_VAL, 0};
  const auto include = [&](double low, double high) {
    if (high > 0) band = {std::min(band.low, std::max(low, high / widest_band)), std::max(band.high, high)};
  };
  for (const Drive& drive : drives)
    include(bottom_frequency(drive.analysis),
            model.room ? model.room->max_frequency : drive.analysis.top_frequency);
  const Orders orders(scene.mesh.size(), model.order);
  const InitialBand initial = initial_band(scene, &orders);
  if (model.accuracy) include(initial.ringing, 1.3 * initial.ringing);
  if (initial.top > 0) {
    const double ratio = scene.media.speeds().least_ratio;
    // A standing wave has one frequency, and a pulse all up to its top, as far as the mesh holds it.
    const double held = std::min(1.0, resolution_of(scene, orders).highest / initial.top);
    include(held * ratio * initial.mean / 3 * std::pow(initial.mean / initial.high, 8),
            held * 1.3 * initial.top);
    // A pulse's mean goes on relaxing to the run's end.
    if (model.accuracy && !initial.is_standing_wave())
      band.low = std::clamp(0.1 / model.end, band.low / 20, band.low);
  }
  for (const double frequency : model.monitored_frequencies()) include(frequency, frequency);
  if (band.high == 0) include(0, resolution_of(scene, orders).frequency);
  if (model.loss_fit.from.value_or(0) > 3 * band.high || model.loss_fit.to.value_or(HUGE_VAL) < band.low / 3)
    refuse("loss_fit",
           "its band misses the run's own, which is {:.4g} to {:.4g} Hz, so the losses would be wrong. Check "
           "that it is in Hz, or remove it.",
           band.low, band.high);
  band.high = model.loss_fit.to.value_or(std::max(band.high, 1.1 * model.loss_fit.from.value_or(0)));
  band.low = model.loss_fit.from.value_or(std::min(band.low, band.high / 1.1));
  return band;
}

}  // namespace

Scene make_scene(const Model& model, const Mesh& mesh, std::vector<Point> periods,
                 const std::vector<Drive>& drives, const LossBand& earlier, bool point_samples) {
  Scene scene(model, mesh, std::move(periods), point_samples);
  const bool lossy = mesh.distribution.any(
      std::ranges::any_of(scene.media.rows(),
                          [](const Medium& medium) { return !medium.loss.empty() || medium.damping > 0; }) ||
      std::ranges::any_of(model.walls, [](const Wall& wall) { return wall.metal.has_value(); }) ||
      std::ranges::any_of(model.materials, &Material::conducts_unevenly));
  const bool slows = mesh.distribution.any(std::ranges::any_of(scene.media.rows(), [](const Medium& medium) {
    return !medium.loss.poles.empty() || medium.loss.table;
  }));
  // The frequencies of initial fields follow from the speeds, and those from the band.
  for (int round = 0; lossy && round < (slows && !model.initial.empty() ? 3 : 1); ++round) {
    scene.band = earlier.high > 0 ? earlier : band_of_losses(scene, drives);
    scene.media.slow_for(scene.band, transformed(find_conductors(scene), &Conductor::is_opaque));
  }
  return scene;
}

}  // namespace dgwave
