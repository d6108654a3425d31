#include "solver/time/schedule.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/lagrange.hpp"

namespace dgwave {

/// Equal weights integrate a smooth signal almost exactly, but not across a change of the step. What Euler
/// and Maclaurin's series leaves there is taken from the polynomial through a few later samples.
double Schedule::weight_for_change(std::size_t number) const {
  if (step_before == 0) return 0;
  constexpr std::size_t most = 6;
  // Much closer samples would magnify their rounding errors.
  const auto stride = static_cast<std::size_t>(std::ceil(step_before / step() / 2));
  const std::size_t count = std::min(most, (steps - first_step) / stride + 1);
  const std::size_t own = (number - first_step) / stride;
  if ((number - first_step) % stride != 0 || own >= count) return 0;

  constexpr std::array<double, most> strides{0, 1, 2, 3, 4, 5};
  const auto cardinal = cardinal_coefficients<most>(std::span(strides).first(count), own);
  const double unit = static_cast<double>(stride) * step();
  const auto change = [&](int power) {
    return std::pow(step() / unit, power) - std::pow(step_before / unit, power);
  };
  const std::array<double, most> missed{change(1) / 2,  change(2) / 12, 0, -change(4) / 120, 0,
                                        change(6) / 252};
  return unit * std::inner_product(cardinal.begin(), cardinal.end(), missed.begin(), 0.0);
}

}  // namespace dgwave
