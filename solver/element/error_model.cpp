#include "solver/element/error_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/problem/shape.hpp"

namespace dgwave {
namespace {

/// Measured from cavity modes on Gmsh's meshes: the order x wavelength / size at which the flux takes
/// `small_damping` dB a period, and the power of the size that the damping goes with.
constexpr double small_damping = 2e-3;
constexpr std::array<std::pair<double, double>, max_order> damping_by_order{
    {{35, 3}, {14.2, 4.8}, {9.9, 6.4}, {8.4, 7.7}, {7.6, 8}, {7.1, 8.9}, {6.6, 9.8}, {6.3, 10.7}}};

/// Measured from cavity modes too: the order x wavelength / size at which the error after one period is 1e-3.
constexpr std::array<double, max_order> points_for_a_thousandth{64, 18.4, 14, 11.7, 11.2, 10.2, 10.1, 9.3};

}  // namespace

double size_of_measure(int dim, double measure) {
  return std::pow(measure, 1.0 / dim) / (dim == 3 ? 0.6 : 0.66);
}

double damping_a_period(int order, double size) {
  const auto& [points, power] = damping_by_order[order - 1];
  return small_damping * std::pow(points * size / order, power);
}

double mesh_error(int order, double size, double periods) {
  const double at_once = 1e-3 * std::pow(points_for_a_thousandth[order - 1] * size / order, order + 1);
  return std::hypot(at_once, periods * damping_a_period(order, size) * std::numbers::ln10 / 20);
}

double size_for_reverberation(int order, double wavelength) {
  constexpr double longest_mean_edge = 1.9;  // that Gmsh makes, in sizes
  return order * wavelength /
         std::max(damping_by_order[order - 1].first, longest_mean_edge * points_per_wavelength(order));
}

}  // namespace dgwave
