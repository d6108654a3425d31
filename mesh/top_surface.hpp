// The top of a mesh, which depths count from. The last axis is up.
#pragma once

#include "mesh/locator.hpp"

namespace dgwave {

/// It refers to the mesh.
class TopSurface {
 public:
  struct Hit {
    Location at;
    double height;
    double size;  // of its face
  };

  /// That of the user's mesh without its sea: the ground, and the sea floor. Or else `with_sea`.
  explicit TopSurface(const Mesh& mesh, bool with_sea = false);

  /// The highest point of it on the vertical through `point`. Nothing beside the mesh.
  [[nodiscard]] std::optional<Hit> over(const Point& point) const;
  /// Its height, or else the point's own. All ranks of a mesh in parts ask together.
  [[nodiscard]] double height_over(const Point& point) const;

  [[nodiscard]] const std::vector<Index>& faces() const { return faces_; }
  [[nodiscard]] bool is_level() const { return is_level_; }

 private:
  [[nodiscard]] std::size_t bucket_along(int axis, double coordinate) const;
  [[nodiscard]] std::optional<Hit> hit(std::size_t face, const Point& point) const;

  const Mesh& mesh_;
  int up_;
  std::vector<Index> faces_;
  std::vector<Bounds> bounds_;  // of their cells
  bool is_level_ = true;
  std::array<std::size_t, 2> counts_{1, 1};
  std::vector<std::vector<Index>> buckets_;  // of the faces' numbers, on a horizontal grid
};

}  // namespace dgwave
