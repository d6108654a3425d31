#include "solver/losses/comparison.hpp"

#include <numbers>

#include "solver/losses/plan.hpp"

namespace dgwave {
namespace {

constexpr int compared_frequencies = 61;

/// The figures that the equation's users know, of a wave that meets that compliance: one for its loss, and
/// one for its speed.
std::array<double, 2> figures_of(Equation equation, const Medium& medium, int wave, double omega,
                                 Complex compliance) {
  const Complex index = std::sqrt(compliance);
  const double speed = medium.speeds[wave] * medium.index;
  if (equation == Equation::elastic)
    return {std::min(1e9, compliance.real() / std::abs(compliance.imag())), speed / index.real()};
  if (equation == Equation::acoustics)
    return {20 * std::numbers::log10e * omega * std::abs(index.imag()) / speed, speed / index.real()};
  return {299792458 / speed * std::abs(index.imag()), 299792458 / speed * index.real()};
}

std::vector<FitComparison::Curve> curves_for(Equation equation, const Medium& medium) {
  if (equation == Equation::acoustics) return {{"attenuation", "dB/m"}, {"speed", "m/s"}};
  if (equation != Equation::elastic) return {{"k", "1"}, {"n", "1"}};
  if (medium.is_fluid()) return {{"qp", "1"}, {"vp", "m/s"}};
  return {{"qp", "1"}, {"vp", "m/s"}, {"qs", "1"}, {"vs", "m/s"}};
}

void vet_fit(const FitComparison& found, const Medium& medium, const LossFit& allowed,
             std::vector<Warning>& warnings) {
  double error = 0;
  if (medium.loss.table) {
    const auto &k = found.curves[0], &n = found.curves[1];
    for (std::size_t i = 0; i < k.target.size(); ++i)
      error = std::max(error, std::hypot(k.fit[i] - k.target[i], n.fit[i] - n.target[i]) /
                                  std::hypot(k.target[i], n.target[i]));
  } else {
    for (std::size_t i = 0; i < found.curves.size(); i += 2) error = std::max(error, found.curves[i].error());
  }
  if (error <= 3 * allowed.attenuation) return;
  const std::string text = fmt::format(
      "the best passive fit misses {} by up to {:.2g}% between {:.4g} and {:.4g} Hz. {} Narrow the band with "
      "`loss_fit`{}.",
      medium.loss.table ? "n and k" : "the loss", 100 * error, found.frequencies.front(),
      found.frequencies.back(),
      medium.loss.table ? "The table may be noisy, or not causal."
                        : "No medium can have that loss at all those frequencies.",
      medium.loss.shear_share > 0 ? ", or lower `qp`" : "");
  if (error > std::max(0.3, 3 * allowed.attenuation)) refuse(found.key, "{}", text);
  warnings.push_back({found.key, text});
}

}  // namespace

double FitComparison::Curve::error() const {
  double largest = 0;
  const double floor = std::ranges::max(target) / 1e4 + 1e-300;
  for (std::size_t i = 0; i < target.size(); ++i)
    largest = std::max(largest, std::abs(fit[i] - target[i]) / std::max(target[i], floor));
  return largest;
}

std::vector<FitComparison> compare_media(const Scene& scene, const MediaFits& fits,
                                         std::vector<Warning>& warnings) {
  const Equation equation = scene.model.equation;
  std::vector<FitComparison> all;
  for (Index material = 0; material < scene.model.materials.size(); ++material) {
    if (!fits.has_memory(material)) continue;
    const Medium medium = typical_media(scene, material).front();
    const Relaxation relaxation = fits.relaxation(material, medium);
    FitComparison& found =
        all.emplace_back(FitComparison{"materials." + scene.model.materials[material].group,
                                       relaxation[0].poles(),
                                       !fits.plan().materials[material].is_fitted(),
                                       {},
                                       curves_for(equation, medium)});
    for (const double omega : band_for(medium, fits.plan().band).omegas(compared_frequencies)) {
      found.frequencies.push_back(omega / (2 * std::numbers::pi));
      for (int i = 0; i < std::ssize(found.curves); ++i) {
        found.curves[i].target.push_back(
            figures_of(equation, medium, i / 2, omega, medium.compliance(i / 2, omega))[i % 2]);
        found.curves[i].fit.push_back(figures_of(equation, medium, i / 2, omega,
                                                 compliance_of(relaxation, medium, i / 2, omega))[i % 2]);
      }
    }
    vet_fit(found, medium, scene.model.loss_fit, warnings);
  }
  return all;
}

}  // namespace dgwave
