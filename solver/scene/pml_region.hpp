// Where the perfectly matched layer lies: along sides of the mesh's bounding box, either inside it or in
// cells that were added outside. The first slab of those is ordinary.
#pragma once

#include "mesh/geometry.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

struct PmlExtent {
  std::array<double, 6> fronts{}, backs{};
  int sides = 0, outside = 0;  // a bit for each side
};

class PmlRegion {
 public:
  /// `periods` are the translations of the periodic pairs. Refuses a layer that leaves no room.
  PmlRegion(const Model& model, const Mesh& mesh, const std::vector<Point>& periods);
  /// On a part of the mesh.
  PmlRegion(const Mesh& mesh, const PmlExtent& extent) : mesh_(mesh), extent_(extent) {}

  [[nodiscard]] const PmlExtent& extent() const { return extent_; }
  [[nodiscard]] bool empty() const { return extent_.sides == 0; }
  [[nodiscard]] bool has_side(int side) const { return (extent_.sides >> side & 1) != 0; }

  [[nodiscard]] bool is_outside(int side) const { return (extent_.outside >> side & 1) != 0; }
  /// The coordinate at which it starts.
  [[nodiscard]] double front(int side) const { return extent_.fronts[side]; }
  /// How far a point lies in the layer of a side, as a part of its thickness; 0 outside it.
  [[nodiscard]] double depth(int side, const Point& point) const;
  [[nodiscard]] bool holds(const Point& point) const;
  /// A bit for each side whose layer holds all of a cell's corners.
  [[nodiscard]] int sides_of(std::size_t cell) const;
  /// Whether a boundary face closes the layer from behind.
  [[nodiscard]] bool is_behind(std::size_t face) const;
  [[nodiscard]] bool is_behind(std::size_t face, int side) const;

 private:
  void find_added_slabs();
  /// Negative before the front.
  [[nodiscard]] double signed_depth(int side, const Point& point) const;

  const Mesh& mesh_;
  PmlExtent extent_;
};

/// From a bit for each side, the number of their axes.
constexpr int axes_of(int sides) {
  return ((sides & 3) != 0 ? 1 : 0) + ((sides & 12) != 0 ? 1 : 0) + (sides > 15 ? 1 : 0);
}

/// Each vertex's depth in a layer inside the mesh, where cells that reach out of it are left wholly as they
/// are.
struct UsableDepths {
  std::vector<double> by_vertex;
  double thickness = 1;  // of what that leaves, as a part of the whole
};

/// `first` is from first_images.
UsableDepths usable_depths(const Mesh& mesh, const PmlRegion& pml, int side, const std::vector<Index>& first);

/// xmin, xmax ... zmax.
std::string side_name(int side);

}  // namespace dgwave
