// Aki and Richards, Quantitative Seismology, box 4.4: a fault's moment is proportional to n d + d n, for its
// normal n and its slip d.
#pragma once

#include <numbers>

#include "mesh/point.hpp"

namespace dgwave {

/// xx, yy, zz, xy, xz, yz: the order of the stress fields.
using MomentTensor = std::array<double, 6>;

/// Unit vectors along north, east and down. The slip is the hanging wall's, which the normal points into.
struct FaultAxes {
  Point normal, slip;

  /// From degrees.
  static FaultAxes of(double strike, double dip, double rake) {
    constexpr double degree = std::numbers::pi / 180;
    strike *= degree;
    dip *= degree;
    rake *= degree;
    const Point along{std::cos(strike), std::sin(strike), 0};
    const Point n{-std::sin(dip) * std::sin(strike), std::sin(dip) * std::cos(strike), -std::cos(dip)};
    return {n, std::cos(rake) * along + std::sin(rake) * cross(n, along)};
  }
  [[nodiscard]] FaultAxes east_north_up() const {
    return {{normal[1], normal[0], -normal[2]}, {slip[1], slip[0], -slip[2]}};
  }
  [[nodiscard]] MomentTensor tensor(double moment) const {
    const Point &n = normal, d = moment * slip;
    const auto entry = [&](int i, int j) { return n[i] * d[j] + n[j] * d[i]; };
    return {entry(0, 0), entry(1, 1), entry(2, 2), entry(0, 1), entry(0, 2), entry(1, 2)};
  }
};

/// From east, north and up to axes whose y lies so many radians anticlockwise from north.
inline MomentTensor turned(const MomentTensor& m, double north) {
  const double c = std::cos(north), s = std::sin(north);
  return {c * c * m[0] + s * s * m[1] + 2 * c * s * m[3],
          s * s * m[0] + c * c * m[1] - 2 * c * s * m[3],
          m[2],
          c * s * (m[1] - m[0]) + (c * c - s * s) * m[3],
          c * m[4] + s * m[5],
          c * m[5] - s * m[4]};
}

}  // namespace dgwave
