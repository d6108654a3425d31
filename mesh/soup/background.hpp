// The rectilinear grid that a soup is cut into, and its simplices.
#pragma once

#include "mesh/soup/planes.hpp"

namespace dgwave {

class BackgroundGrid {
 public:
  using Place = std::array<Index, 3>;

  /// It reaches one cell beyond the soup, and has no spacing above `spacing`. It takes in the soup's planes
  /// across the axes, the largest first, unless that would cost more than cutting them.
  BackgroundGrid(const FlatSoup& soup, double spacing, bool for_bricks);

  [[nodiscard]] double cell_count() const;

  /// Each side of a cell is joined to its centre. Where no brick will be, pairs of those pyramids become the
  /// tetrahedra of a body-centred cubic lattice, which need the least work. A tag is the number of a cell
  /// that holds at least half of the simplex.
  [[nodiscard]] SimplexMesh simplices() const;

  /// The cells that meet the bounds, and for a body-centred lattice those next to them.
  [[nodiscard]] std::vector<Index> cells_near(const Bounds& bounds, const Plane& plane) const;

  /// Of stepping those cells, in bricks of that spacing.
  [[nodiscard]] double work_of(const std::vector<bool>& has_simplices, const std::vector<bool>& is_brick,
                               double spacing) const;

  [[nodiscard]] Index cells() const { return count(0) * count(1) * count(2); }
  [[nodiscard]] Index centre_of(Index cell) const { return nodes() + cell; }
  /// Vertices from this number on were added later.
  [[nodiscard]] Index vertices() const { return nodes() + cells(); }
  /// As a hexahedron has them.
  [[nodiscard]] Corners corners_of_cell(Index cell) const;

 private:
  [[nodiscard]] Index count(int axis) const {
    return axis < dim_ ? static_cast<Index>(lines_[axis].size()) - 1 : 1;
  }
  [[nodiscard]] Index nodes() const {
    return static_cast<Index>(lines_[0].size() * lines_[1].size() * lines_[2].size());
  }
  [[nodiscard]] Place place_of_cell(Index cell) const {
    return {cell / count(2) / count(1), cell / count(2) % count(1), cell % count(2)};
  }
  [[nodiscard]] Index cell_at(const Place& place) const {
    return (place[0] * count(1) + place[1]) * count(2) + place[2];
  }
  void add_side(Index cell, int side, SimplexMesh& mesh) const;

  int dim_;
  bool is_body_centred_;
  std::array<std::vector<double>, 3> lines_{{{0}, {0}, {0}}};
  std::array<std::set<double>, 3> fitted_;
};

}  // namespace dgwave
