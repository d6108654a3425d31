#include "solver/model/loss.hpp"

#include <numbers>

namespace dgwave {
namespace {

/// `u` is s over the reference frequency, here and below. The phase speed there is the medium's.
Complex constant_q_compliance(double inverse_q, Complex u) {
  const double angle = std::atan(inverse_q);
  return std::pow(u, -2 * angle / std::numbers::pi) / std::pow(std::cos(angle / 2), 2);
}

/// gamma = s / c + alpha (u^y - u sin(pi y / 2)) / cos(pi y / 2), in a form that holds at y = 1 too.
Complex power_law_compliance(double size, double power, Complex u) {
  const double excess = power - 1, angle = std::numbers::pi * excess / 2;
  const Complex part = std::abs(excess) < 1e-7 ? -2 / std::numbers::pi * std::log(u)
                                               : (std::cos(angle) - std::pow(u, excess)) / std::sin(angle);
  return std::pow(1.0 + size * part, 2);
}

/// Its ends hold beyond them.
Complex interpolated(const IndexTable& table, double frequency) {
  const auto after = table.lower_bound(frequency);
  if (after == table.begin()) return after->second;
  const auto before = std::prev(after);
  if (after == table.end()) return before->second;
  return before->second + std::log(frequency / before->first) / std::log(after->first / before->first) *
                              (after->second - before->second);
}

}  // namespace

std::vector<double> LossBand::omegas(int count) const {
  std::vector<double> all(count);
  for (int i = 0; i < count; ++i)
    all[i] = 2 * std::numbers::pi * low * std::pow(high / low, i / (count - 1.0));
  return all;
}

Complex Loss::compliance(int wave, double omega) const {
  const double hertz = omega / (2 * std::numbers::pi);
  const Complex u(0, frequency > 0 ? hertz / frequency : 1);
  const Complex added = fitting::PassiveSum{0, 0, poles}.at({0, omega});
  switch (law) {
    case Law::constant_q:
      return constant_q_compliance(sizes[wave], u);
    case Law::shear_q:
      return wave == 1 ? constant_q_compliance(sizes[1], u)
                       : 1.0 / (1 - shear_share + shear_share / constant_q_compliance(sizes[1], u));
    case Law::power:
      return power_law_compliance(sizes[0], sizes[1], u);
    case Law::tangent:
      return added + std::pow(u, -2 * std::atan(sizes[0]) / std::numbers::pi) * std::hypot(1, sizes[0]);
    case Law::table:
      return std::pow(interpolated(*table, hertz), 2);
    default:
      return 1.0 + added;
  }
}

}  // namespace dgwave
