#include "mesh/topology.hpp"

#include <algorithm>
#include <bit>

namespace dgwave {
namespace {

Topology make_topology(CellShape shape, int dim) {
  const bool hex = shape == CellShape::hex;
  Topology made{shape, dim};
  const int count = node_count(shape, dim, 1);
  for (int corner = 0; corner < count; ++corner) {
    CellPoint& place = made.corners.emplace_back();
    for (int axis = 0; axis < dim && hex; ++axis) place[1 + axis] = corner >> (dim - 1 - axis) & 1;
    if (!hex) place[corner] = 1;
    for (int i = 0; i < 4; ++i) made.centre[i] += place[i] / count;
    for (int other = 0; other < corner; ++other) {
      if (!hex || std::has_single_bit<unsigned>(corner ^ other)) made.edges.push_back({other, corner});
    }
  }
  made.faces.resize(face_count(shape, dim));
  for (int face = 0; face < std::ssize(made.faces); ++face) {
    for (int corner = 0; corner < count; ++corner) {
      if (made.height(made.corners[corner], face) == 0) made.faces[face].push_back(corner);
    }
  }
  return made;
}

}  // namespace

double Topology::depth(const CellPoint& point) const {
  double least = height(point, 0);
  for (int face = 1; face < std::ssize(faces); ++face) least = std::min(least, height(point, face));
  return least;
}

CellPoint Topology::on_face(int face, const CellPoint& point) const {
  const bool hex = shape == CellShape::hex;
  const int fixed = hex ? 1 + face / 2 : face;
  CellPoint place{};
  for (int i = 0; i < dim; ++i) place[i < fixed ? i : i + 1] = point[i];
  place[fixed] = hex ? face % 2 : 0;
  return place;
}

CellPoint Topology::face_centre(int face) const { return on_face(face, topology_of(shape, dim - 1).centre); }

const Topology& topology_of(CellShape shape, int dim) {
  using enum CellShape;
  static const std::array all{make_topology(simplex, 1), make_topology(simplex, 2), make_topology(simplex, 3),
                              make_topology(hex, 1),     make_topology(hex, 2),     make_topology(hex, 3)};
  return all[3 * static_cast<int>(shape) + dim - 1];
}

}  // namespace dgwave
