// How the perfectly matched layer moves the mesh; see kernels/physics/stretching.hpp. docs/open.md has the echoes
// that its choices give.
#pragma once

#include "core/error.hpp"
#include "solver/layer.hpp"

namespace dgwave {

struct Discretisation;

/// The gradient of the move at one point, G. The map's own is I + z G.
struct Stretch {
  std::array<Point, 3> rows{};

  /// The coefficient of z^power in the map's determinant.
  [[nodiscard]] double swelling(int power) const;
  /// The same in what becomes of a gradient times the volume.
  [[nodiscard]] Point moved(int power, const Point& gradient) const;
};

/// Its rates are scaled.
struct Absorber {
  std::vector<Point> moves;        // [vertex], in metres times a rate
  std::array<double, 6> decays{};  // [side]: of all fields at the back, where a pure layer would let waves grow
  double shift = 0;
  double fastest = 0;  // the most that the layer adds to the rate at which any mode decays

  [[nodiscard]] Stretch stretch(const Mesh& mesh, std::size_t cell, const CellGeometry& geometry) const;
  [[nodiscard]] double decay_at(const Layer& layer, const Point& point) const;
};

Absorber choose_absorber(const Discretisation& d, std::vector<Warning>& warnings);

}  // namespace dgwave
