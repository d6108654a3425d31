// The reference cell of each shape: its corners, edges and faces.
#pragma once

#include <array>
#include <vector>

#include "core/cell_shape.hpp"

namespace dgwave {

/// A place in a reference cell. Entries 1 to dim are its coordinates. In a simplex, entry 0 makes the sum
/// one, so that all are the weights of its corners. Unused entries are zero.
using CellPoint = std::array<double, 4>;

struct Topology {
  CellShape shape;
  int dim;
  std::vector<CellPoint> corners{};
  std::vector<std::array<int, 2>> edges{};
  std::vector<std::vector<int>> faces{};  // the corners of each, ascending
  CellPoint centre{};

  /// The coordinate that is zero on a face and grows inwards.
  [[nodiscard]] double height(const CellPoint& point, int face) const {
    if (shape == CellShape::simplex) return point[face];
    return face % 2 == 0 ? point[1 + face / 2] : 1 - point[1 + face / 2];
  }
  /// The least height. It is negative outside the cell.
  [[nodiscard]] double depth(const CellPoint& point) const;
  /// From a place in the face's own reference cell.
  [[nodiscard]] CellPoint on_face(int face, const CellPoint& point) const;
  [[nodiscard]] CellPoint face_centre(int face) const;
  /// A face's measure over its cell's, for a gradient of one across it.
  [[nodiscard]] int face_ratio() const { return shape == CellShape::simplex ? dim : 1; }
};

/// For dimensions 1 to 3.
const Topology& topology_of(CellShape shape, int dim);

/// That part of the way from one place to another.
inline CellPoint between(CellPoint from, const CellPoint& to, double part) {
  for (int i = 0; i < 4; ++i) from[i] += part * (to[i] - from[i]);
  return from;
}

}  // namespace dgwave
