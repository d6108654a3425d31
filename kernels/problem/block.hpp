// The elements whose coefficients vary within them, as plain arrays: curved ones, those of a graded material,
// and those of the PML. They are a problem's last elements. Their rows of the material table have no
// response, so an ordinary microblock that reaches into them gives them the base, unchanged.
//
// Their materials at a point are rows of that table too. The response there is that of Q^-1 / j. The part for
// the energy is the cubature's weight times the element's measure times what j Q has beyond the element's own
// row.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/cubature/layout.hpp"

namespace dgwave {

/// Of the reference simplex, row-major. Weights sum to one.
struct CubatureMatrices {
  std::vector<double> weights, face_weights;
  std::vector<double> values;        // [point][node]
  std::vector<double> lower_values;  // [point][node of one order less], times the order
  std::vector<double> face_values;   // [face point][face node]
  std::vector<double> inverse_mass;
  std::vector<double> projection;  // [node][point]
  // Each of these gives the values at the points of a projection:
  std::vector<double> lift;       // [point][face][face node], of a polynomial on the faces
  std::vector<double> strong;     // [point][point], of a function
  std::vector<double> weak;       // [point][dim][point], of its derivative, integrated by parts
  std::vector<double> face_lift;  // [point][face][face point], of a function on the faces

  [[nodiscard]] PointCounts counts() const {
    return {static_cast<int>(weights.size()), static_cast<int>(face_weights.size())};
  }
};

struct Block {
  BlockClass of{};
  std::vector<std::uint32_t> elements;  // ascending
  std::vector<double> data;             // [element][value], as in ElementLayout
};

/// Their memory is part of a state: [element of each group in turn][value].
struct Cubature {
  CubatureMatrices matrices;
  double shift = 0;           // of the PML
  std::vector<Block> groups;  // by kind

  [[nodiscard]] ElementLayout layout_of(const Shape& shape, const Block& group) const {
    return element_layout(shape, matrices.counts(), group.of);
  }
  [[nodiscard]] std::size_t memory_values(const Shape& shape) const {
    std::size_t values = 0;
    for (const Block& group : groups) values += group.elements.size() * layout_of(shape, group).memory;
    return values;
  }
  [[nodiscard]] std::size_t elements() const {
    std::size_t count = 0;
    for (const Block& group : groups) count += group.elements.size();
    return count;
  }
  [[nodiscard]] bool has(BlockKind kind) const {
    for (const Block& group : groups) {
      if (group.of.kind == kind) return true;
    }
    return false;
  }
};

}  // namespace dgwave
