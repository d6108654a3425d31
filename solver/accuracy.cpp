#include "solver/accuracy.hpp"

#include <numbers>

namespace dgwave {
namespace {

/// Counted as order x wavelength / mean edge.
double points_per_wavelength(int order) { return 2.6 + 8.0 / order; }

/// Measured from cavity modes on Gmsh's meshes: the order x wavelength / size at which the flux takes
/// `small_damping` dB a period, and the power of the size that the damping goes with.
constexpr double small_damping = 2e-3;
constexpr std::array<std::pair<double, double>, max_order> damping_by_order{
    {{35, 3}, {14.2, 4.8}, {9.9, 6.4}, {8.4, 7.7}, {7.6, 8}, {7.1, 8.9}, {6.6, 9.8}, {6.3, 10.7}}};

double slowest_wave(const Medium& medium) {
  return *std::find_if(medium.speeds.rbegin(), medium.speeds.rend(), [](double speed) { return speed > 0; });
}

/// Measured from cavity modes too: the order x wavelength / size at which the error after one period is 1e-3.
constexpr std::array<double, max_order> points_for_a_thousandth{64, 18.4, 14, 11.7, 11.2, 10.2, 10.1, 9.3};

/// In wavelengths, of the Gmsh mesh whose elements are typically as large.
double typical_size(const Discretisation& d, double frequency) {
  double all = 0;
  double weighted = 0;
  for (std::size_t cell = 0; cell < d.mesh.size(); ++cell) {
    if (d.is_perfect(cell)) continue;
    const double measure = d.problem.op.measures[cell];
    all += measure;
    weighted +=
        measure * measure * std::pow(d.scales.length * frequency / slowest_wave(d.medium(cell)), d.mesh.dim);
  }
  return std::pow(weighted / all, 1.0 / d.mesh.dim) / (d.mesh.dim == 3 ? 0.6 : 0.66);
}

/// In dB.
double damping_a_period(int order, double size) {
  const auto& [points, power] = damping_by_order[order - 1];
  return small_damping * std::pow(points * size / order, power);
}

/// From the variance of an initial field and the mean square of its gradient, in a sample of the cells; zero
/// if it is uniform.
double frequency_of(const Discretisation& d, const Expression& field) {
  constexpr std::size_t samples = 4000;
  constexpr double shift = 0.05;  // in mean edges, which stays within all but slivers
  double all = 0, sum = 0, squares = 0, rates = 0;
  for (std::size_t cell = 0; cell < d.mesh.size(); cell += d.mesh.size() / samples + 1) {
    if (d.is_perfect(cell)) continue;
    const Point centre = cell_centre(d.mesh, cell);
    const double value = field(centre, 0), distance = shift * mean_edge(d.mesh, cell);
    const double measure = d.problem.op.measures[cell];
    all += measure;
    sum += measure * value;
    squares += measure * value * value;
    for (int axis = 0; axis < d.mesh.dim; ++axis) {
      Point beside = centre;
      beside[axis] += distance;
      rates += measure * std::pow(slowest_wave(d.medium(cell)) * (field(beside, 0) - value) / distance, 2);
    }
  }
  const double ratio = rates / (squares - sum * sum / all);
  return std::isnormal(ratio) && ratio > 0 ? std::sqrt(ratio) / (2 * std::numbers::pi) : 0;
}

}  // namespace

Resolution resolution_of(const Discretisation& d) {
  Resolution worst{HUGE_VAL, 0, 0};
  for (std::size_t cell = 0; cell < d.mesh.size(); ++cell) {
    if (d.is_perfect(cell)) continue;
    const double edge = mean_edge(d.mesh, cell);
    const double frequency =
        slowest_wave(d.medium(cell)) * d.model.order / (points_per_wavelength(d.model.order) * edge);
    if (frequency < worst.frequency) worst = {frequency, cell, edge};
  }
  return worst;
}

double highest_emitted_frequency(const Discretisation& d) {
  const Model& model = d.model;
  double highest = 0;
  const auto include = [&](const Signal& signal, const std::string& key) {
    highest = std::max(highest, d.survey_of(signal, key).top_frequency);
  };
  for (const Source& source : model.sources) include(source.signal, source.key);
  for (const Wall& wall : model.walls) {
    if (wall.signal) include(*wall.signal, "boundaries." + wall.group);
  }
  return highest;
}

double top_frequency(const Discretisation& d) {
  double top = 0;
  for (const Excitation& excitation : d.excitations) top = std::max(top, excitation.survey.top_frequency);
  return d.model.room ? d.model.room->max_frequency : top;
}

double numerical_decay(const Discretisation& d, double frequency) {
  const double step = d.schedule.step();
  return frequency * damping_a_period(d.model.order, typical_size(d, frequency)) -
         20 *
             std::log10(std::abs(Scheme(d.schedule.polynomial())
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
  frequency_ = (d.model.room ? 1 : 0.7) * top_frequency(d);
  for (const auto& entry : d.model.initial) frequency_ = std::max(frequency_, frequency_of(d, entry.second));
  // A room's mesh is sized for its damping, and a hundredth of a degree warmer air moves its phases as much.
  if (frequency_ == 0 || d.model.room) return;
  const int order = d.model.order;
  const double size = typical_size(d, frequency_);
  const double at_once = 1e-3 * std::pow(points_for_a_thousandth[order - 1] * size / order, order + 1);
  const double gathered = frequency_ * duration_ * damping_a_period(order, size) * std::numbers::ln10 / 20;
  // Errors add in squares, so this share adds 6%.
  constexpr double share = 0.35, negligible = 1e-7;
  tolerance_ = std::max(share * std::hypot(at_once, gathered), negligible);
}

double StepAccuracy::automatic_step(double stable, bool local) const {
  // Traces should not change by 1e-3 with `time.local`.
  constexpr double local_tolerance = 5e-4;
  if (frequency_ == 0 || stable == HUGE_VAL) return stable;
  const std::complex<double> turn(0, 2 * std::numbers::pi * frequency_ * stable);
  const double error =
      duration_ / stable * std::abs(Scheme(Polynomial::longest).amplification(turn) - std::exp(turn));
  return error > std::min(tolerance_, local ? local_tolerance : HUGE_VAL) ? Scheme::accurate_share * stable
                                                                          : stable;
}

}  // namespace dgwave
