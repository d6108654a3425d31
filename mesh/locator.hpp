// Which cells of the user's mesh hold a point.
#pragma once

#include <functional>

#include "mesh/geometry.hpp"

namespace dgwave {

struct Location {
  std::size_t cell;
  CellPoint place;
};

class Locator {
 public:
  /// A point this far outside a cell, as a part of the cell's height, still counts as on it.
  static constexpr double tolerance = 1e-6;
  /// The same where no cell holds it, for a curved one: that only approximates the surface that a user aims
  /// at.
  static constexpr double curved_tolerance = 1e-2;

  explicit Locator(const Mesh& mesh);

  /// One cell for an inner point, all that touch it for a point on a face, edge or vertex; ascending.
  [[nodiscard]] std::vector<Location> locate(const Point& point) const;

  /// Looks at every boundary face, so it is for messages.
  [[nodiscard]] double distance_to_boundary(const Point& point) const;

  /// Boundary faces (a link) with another cell against or around them: volumes that touch or
  /// overlap without sharing their nodes.
  /// A gap far below the size of its elements counts too, unless its face `is_meant`.
  [[nodiscard]] std::vector<std::size_t> cracks(const std::function<bool(std::size_t)>& is_meant) const;

 private:
  void descend(std::size_t level, std::size_t box, const Point& point, std::vector<Location>& found) const;

  const Mesh& mesh_;
  /// Bounds of runs of cells, twice as long on each level; the mesh's order makes them tight.
  std::vector<std::vector<Bounds>> levels_;
};

}  // namespace dgwave
