#pragma once

#include <random>

#include "mesh/box.hpp"

namespace dgwave {

/// A box with its inner vertices moved, and its vertices and cells listed in any order.
inline RawMesh jittered_box(const Box& box, double jitter, std::mt19937& random) {
  RawMesh raw = box_mesh(box);
  for (Point& vertex : raw.vertices) {
    for (int axis = 0; axis < box.dim; ++axis) {
      if (vertex[axis] == box.min[axis] || vertex[axis] == box.max[axis]) continue;
      const double cell = (box.max[axis] - box.min[axis]) / static_cast<double>(box.cells[axis]);
      vertex[axis] += cell * std::uniform_real_distribution(-jitter, jitter)(random);
    }
  }
  std::vector<Index> renamed(raw.vertices.size());
  for (Index i = 0; i < renamed.size(); ++i) renamed[i] = i;
  std::shuffle(renamed.begin(), renamed.end(), random);
  const std::vector<Point> vertices = raw.vertices;
  for (Index i = 0; i < renamed.size(); ++i) raw.vertices[renamed[i]] = vertices[i];
  for (std::vector<Corners>* elements : {&raw.cells, &raw.faces}) {
    for (Corners& corners : *elements) {
      for (Index& vertex : corners) vertex = vertex == no_index ? no_index : renamed[vertex];
    }
  }
  std::shuffle(raw.cells.begin(), raw.cells.end(), random);
  return raw;
}

}  // namespace dgwave
