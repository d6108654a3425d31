#pragma once

namespace dgwave {

/// The last point found from `low` on at which `holds`, within `precision` of where it stops holding.
template <class Holds>
double bisect(double low, double high, double precision, const Holds& holds) {
  while (high - low > precision) (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

}  // namespace dgwave
