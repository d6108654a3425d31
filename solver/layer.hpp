// Where the perfectly matched layer lies: along sides of the mesh's bounding box, inside it.
#pragma once

#include "mesh/geometry.hpp"
#include "solver/model.hpp"

namespace dgwave {

class Layer {
 public:
  /// `periods` are the translations of the periodic pairs. Refuses a layer that leaves no room.
  Layer(const Model& model, const Mesh& mesh, const std::vector<Point>& periods);

  [[nodiscard]] bool empty() const { return sides_ == 0; }
  [[nodiscard]] bool has_side(int side) const { return (sides_ >> side & 1) != 0; }

  /// How far a point lies in the layer of a side, as a part of its thickness; 0 outside it.
  [[nodiscard]] double depth(int side, const Point& point) const;
  [[nodiscard]] bool holds(const Point& point) const;
  /// A bit for each side whose layer holds all of a cell's corners.
  [[nodiscard]] int sides_of(std::size_t cell) const;
  /// Whether a boundary face closes the layer from behind.
  [[nodiscard]] bool is_behind(std::size_t face) const;

 private:
  const Mesh& mesh_;
  double thickness_ = 0;
  int sides_ = 0;
};

/// From a bit for each side, the number of their axes.
constexpr int axes_of(int sides) {
  return ((sides & 3) != 0 ? 1 : 0) + ((sides & 12) != 0 ? 1 : 0) + (sides > 15 ? 1 : 0);
}

/// xmin, xmax ... zmax.
std::string side_name(int side);

}  // namespace dgwave
