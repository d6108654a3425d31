#include "solver/time/accuracy.hpp"

#include <numbers>

namespace dgwave {
namespace {

/// Measured from cavity modes on Gmsh's meshes: the order x wavelength / size at which the flux takes
/// `small_damping` dB a period, and the power of the size that the damping goes with.
constexpr double small_damping = 2e-3;
constexpr std::array<std::pair<double, double>, max_order> damping_by_order{
    {{35, 3}, {14.2, 4.8}, {9.9, 6.4}, {8.4, 7.7}, {7.6, 8}, {7.1, 8.9}, {6.6, 9.8}, {6.3, 10.7}}};

/// Measured from cavity modes too: the order x wavelength / size at which the error after one period is 1e-3.
constexpr std::array<double, max_order> points_for_a_thousandth{64, 18.4, 14, 11.7, 11.2, 10.2, 10.1, 9.3};

/// In wavelengths, of the Gmsh mesh whose elements are typically as large.
double typical_size(const Discretisation& d, double frequency) {
  double all = 0;
  double weighted = 0;
  for (std::size_t cell = 0; cell < d.mesh.size(); ++cell) {
    if (d.is_perfect(cell) || d.mesh.is_added(cell)) continue;
    const double measure = d.problem.op.measures[cell];
    all += measure;
    weighted +=
        measure * measure * std::pow(d.scales.length * frequency / d.medium(cell).slowest(), d.mesh.dim);
  }
  return std::pow(weighted / all, 1.0 / d.mesh.dim) / (d.mesh.dim == 3 ? 0.6 : 0.66);
}

/// In dB.
double damping_a_period(int order, double size) {
  const auto& [points, power] = damping_by_order[order - 1];
  return small_damping * std::pow(points * size / order, power);
}

/// The same for the median element and its fastest wave, which is the one with the least error.
double small_size(const Discretisation& d, double frequency) {
  std::vector<double> sizes;
  for (std::size_t cell = 0; cell < d.mesh.size(); cell += d.mesh.size() / 10'000 + 1)
    sizes.push_back(std::pow(d.problem.op.measures[cell], 1.0 / d.mesh.dim) / d.medium(cell).speeds[0]);
  std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
  return d.scales.length * frequency * sizes[sizes.size() / 2] / (d.mesh.dim == 3 ? 0.6 : 0.66);
}

/// Relative, of a wave that lives for so many periods.
double mesh_error(int order, double size, double periods) {
  const double at_once = 1e-3 * std::pow(points_for_a_thousandth[order - 1] * size / order, order + 1);
  return std::hypot(at_once, periods * damping_a_period(order, size) * std::numbers::ln10 / 20);
}

/// The one whose error in phase is that of the whole trace, for an error that goes with its fifth power.
double phase_frequency(const Drive& drive) {
  double all = 0, sum = 0;
  for (const auto& [frequency, energy] : drive.analysis.lines) {
    const double part = frequency / drive.analysis.top_frequency,
                 radiated = energy * std::pow(part, drive.is_rate ? 4 : 2);
    all += radiated;
    sum += radiated * std::pow(part, 10);
  }
  return all > 0 ? drive.analysis.top_frequency * std::pow(sum / all, 0.1) : 0;
}

/// The run's length; or one crossing, where nothing can turn a wave back.
double lifetime_of_waves(const Discretisation& d) {
  const double run = d.model.end - earliest_start(d.drives);
  for (std::size_t face = 0; face < d.mesh.neighbours.size(); ++face) {
    const bool walled = d.assignment.wall(face) != no_index && !d.scene().is_open(face);
    if (walled || d.mesh.is_periodic(face) || d.media.is_graded(cell_of(face)) ||
        d.medium(cell_of(face)) != d.medium(0))
      return run;
  }
  return std::min(run, norm(d.mesh.bounds.extent()) / d.medium(0).slowest());
}

}  // namespace

double top_frequency(const Discretisation& d) {
  return d.model.room ? d.model.room->max_frequency : highest_frequency(d.drives);
}

double numerical_decay(const Discretisation& d, double frequency) {
  const double step = d.schedule.step();
  return frequency * damping_a_period(d.model.order, typical_size(d, frequency)) -
         20 *
             std::log10(std::abs(RungeKutta(d.schedule.polynomial())
                                     .amplification({0, 2 * std::numbers::pi * frequency * step}))) /
             step;
}

double size_for_reverberation(int order, double wavelength) {
  constexpr double longest_mean_edge = 1.9;  // that Gmsh makes, in sizes
  return order * wavelength /
         std::max(damping_by_order[order - 1].first, longest_mean_edge * points_per_wavelength(order));
}

StepAccuracy::StepAccuracy(const Discretisation& d) : duration_(d.model.end) {
  if (d.model.step) return;
  // A pulse's error arises somewhat below the top of its band.
  frequency_ = std::max((d.model.room ? 1 : 0.7) * top_frequency(d), d.initial_frequencies.mean);
  // A room's mesh is sized for its damping, and a hundredth of a degree warmer air moves its phases as much.
  if (frequency_ == 0 || d.model.room) return;
  const int order = d.model.order;
  // Errors add in squares, so this share adds 6%.
  constexpr double share = 0.35, negligible = 1e-7;
  tolerance_ =
      std::max(share * mesh_error(order, typical_size(d, frequency_), frequency_ * duration_), negligible);

  if (d.model.cfl > 1) return;  // that asks for speed, at any error
  std::vector<double> frequencies{std::max(d.initial_frequencies.mean, 0.7 * d.initial_frequencies.top)};
  const double lifetime = lifetime_of_waves(d),
               crossing = norm(d.mesh.bounds.extent()) / d.medium(0).speeds[0];
  for (const Drive& drive : d.drives) {
    // A cavity of a few wavelengths has few modes, and a receiver may hear mostly the highest.
    const bool few_modes = lifetime > 5 * crossing && crossing * drive.analysis.top_frequency < 5;
    frequencies.push_back(
        std::max(phase_frequency(drive), few_modes ? 0.8 * drive.analysis.top_frequency : 0));
  }
  for (double frequency : frequencies) {
    frequency = std::min(frequency, d.resolution.highest);
    if (frequency == 0) continue;
    // Both estimates are rough, and a mesh in 2D has less error than the measured ones.
    const double safe_share = d.mesh.dim == 3 ? 0.4 : 0.12;
    constexpr double safe_error = 6e-4;
    const double allowed =
        std::max(safe_share * mesh_error(order, small_size(d, frequency), frequency * lifetime), safe_error);
    for (const auto& [polynomial, longest] :
         {std::pair(Polynomial::accurate, &longest_step_), {Polynomial::longest, &longest_rough_step_}}) {
      // On a fixed ladder, so that a slight change of the case leaves the step as it is.
      double step = std::exp2(std::ceil(std::log2(1 / frequency)));
      // Below a hundredth of a radian a step, rounding would decide.
      while (
          step * frequency > 0.3 ||
          (step * frequency > 1e-3 && error_of(polynomial, frequency, step) * lifetime / duration_ > allowed))
        step *= std::exp2(-1.0 / 16);
      if (step * frequency < 0.28) *longest = std::min(*longest, step);
    }
  }
}

double StepAccuracy::error_of(Polynomial polynomial, double frequency, double step) const {
  const std::complex<double> turn(0, 2 * std::numbers::pi * frequency * step);
  return duration_ / step * std::abs(RungeKutta(polynomial).amplification(turn) - std::exp(turn));
}

double StepAccuracy::automatic_step(double stable, bool local) const {
  // Traces should not change by 1e-3 with `time.local`.
  constexpr double local_tolerance = 5e-4;
  if (frequency_ == 0 || stable == HUGE_VAL) return stable;
  const double error = error_of(Polynomial::longest, frequency_, stable);
  if (error <= std::min(tolerance_, local ? local_tolerance : HUGE_VAL) && stable <= longest_rough_step_)
    return stable;
  return std::min(RungeKutta::accurate_share * stable, longest_step_);
}

}  // namespace dgwave
