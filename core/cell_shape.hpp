// The shapes of cells, and how a hexahedron is numbered. Meshes and kernels share this.
//
// A hexahedron, or in 2D a quadrilateral, is the image of the unit cube. Its corners and nodes are listed
// with the first coordinate slowest. Face 2 a is where coordinate a is zero, and face 2 a + 1 where it is
// one. A face lists its own corners and nodes in the same way.
#pragma once

namespace dgwave {

enum class CellShape { simplex, hex };

/// A brick's edges run along x, y and z.
enum class HexMap : unsigned char { brick, trilinear, curved };

// Always inlined, since files built for wider vectors use these too.

[[gnu::always_inline]] constexpr int face_count(CellShape shape, int dim) {
  return shape == CellShape::hex ? 2 * dim : dim + 1;
}

/// Of a cell, or with one dimension less of a face.
constexpr int node_count(CellShape shape, int dim, int order) {
  if (dim == 0) return 1;
  const int below = node_count(shape, dim - 1, order);
  return shape == CellShape::hex ? below * (order + 1) : below * (order + dim) / dim;
}

/// A node's two indices on a face of a hexahedron. On a quadrilateral's edge the first is zero.
struct FaceIndex {
  int slow, fast;
};

/// Two hexahedra may list their face differently. A turn says how: with bit 4 the indices change places, and
/// then bits 2 and 1 reverse the first and the second. Simplices always agree, and have the turn zero.
[[gnu::always_inline]] constexpr FaceIndex turned_index(FaceIndex own, unsigned turn, int order) {
  const FaceIndex swapped = (turn & 4) != 0 ? FaceIndex{own.fast, own.slow} : own;
  return {(turn & 2) != 0 ? order - swapped.slow : swapped.slow,
          (turn & 1) != 0 ? order - swapped.fast : swapped.fast};
}

/// The number that the cell beyond gives to a node of a face.
[[gnu::always_inline]] constexpr int turned_node(int node, unsigned turn, int order) {
  if (turn == 0) return node;
  const FaceIndex beyond = turned_index({node / (order + 1), node % (order + 1)}, turn, order);
  return beyond.slow * (order + 1) + beyond.fast;
}

}  // namespace dgwave
