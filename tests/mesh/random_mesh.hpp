#pragma once

#include <map>
#include <numeric>
#include <random>
#include <set>
#include <utility>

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

/// Splits about half of a box's hexahedra: into simplices, or else into halves along each axis. The sides
/// lose their names.
inline void split_some(RawMesh& raw, bool into_simplices, std::mt19937& random) {
  const Box unit{raw.dim, {}, {1, 1, 1}, {2, 2, 2}, CellShape::hex};
  const RawMesh pieces = box_mesh(into_simplices ? Box{raw.dim, unit.min, unit.max} : unit);
  const std::vector<CellPoint>& places = topology_of(CellShape::hex, raw.dim).corners;
  std::map<std::set<Index>, Index> middles;
  const std::vector<Index> labels = std::exchange(raw.cell_labels, {});
  for (std::size_t number = 0; const Corners& cell : std::exchange(raw.cells, {})) {
    const bool whole = random() % 2 == 0;
    raw.cell_labels.insert(raw.cell_labels.end(), whole ? 1 : pieces.cells.size(), labels[number++]);
    if (whole) {
      raw.cells.push_back(cell);
      continue;
    }
    for (Corners piece : pieces.cells) {
      for (Index& vertex : std::span(piece).first(size_of(piece))) {
        std::set<Index> nearest;
        for (std::size_t i = 0; i < places.size(); ++i) {
          const Point& at = pieces.vertices[vertex];
          if (std::abs(at[0] - places[i][1]) < 1 && std::abs(at[1] - places[i][2]) < 1 &&
              std::abs(at[2] - places[i][3]) < 1)
            nearest.insert(cell[i]);
        }
        const auto [found, added] =
            middles.emplace(nearest, nearest.size() == 1 ? *nearest.begin() : raw.vertices.size());
        vertex = found->second;
        if (!added || nearest.size() == 1) continue;
        Point middle{};
        for (const Index corner : nearest)
          middle = middle + 1.0 / static_cast<double>(nearest.size()) * raw.vertices[corner];
        raw.vertices.push_back(middle);
      }
      raw.cells.push_back(piece);
    }
  }
  raw.faces.clear();
  raw.face_labels.clear();
  raw.cell_numbers.resize(raw.cells.size());
  std::iota(raw.cell_numbers.begin(), raw.cell_numbers.end(), 1);
}

}  // namespace dgwave
