#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

struct Box {
  int dim = 3;
  Point min{}, max{};
  std::array<std::size_t, 3> cells{1, 1, 1};

  /// As a double, since the product of users' counts may overflow.
  [[nodiscard]] double elements() const {
    return (dim == 3 ? 6.0 * static_cast<double>(cells[2]) : 2.0) * static_cast<double>(cells[0]) *
           static_cast<double>(cells[1]);
  }
};

/// Two triangles or six tetrahedra a cell. The region is `domain` (1), the sides xmin, xmax ... zmax (1 to
/// 6).
RawMesh box_mesh(const Box& box);

}  // namespace dgwave
