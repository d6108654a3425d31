// How strongly the perfectly matched layer damps. docs/open.md has the echoes that these choices give.
#pragma once

#include "core/error.hpp"
#include "solver/layer.hpp"

namespace dgwave {

struct Discretisation;

/// Its rates are scaled.
struct Absorber {
  std::vector<Point> moves;  // [vertex], in metres times a rate; see stretch.hpp
  std::array<double, 6>
      decays{};  // [side]: of all fields at the back, where a pure layer would let waves grow
  double shift = 0;
  double fastest = 0;  // the most that the layer adds to the rate at which any mode decays

  [[nodiscard]] double decay_at(const Layer& layer, const Point& point) const;
};

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
