// Repairs the few worst tetrahedra of a generated mesh, which would otherwise set its time step by chance.
#pragma once

#include <functional>

#include "mesh/mesh.hpp"

namespace dgwave {

struct RepairOptions {
  double tolerance = 0;      // smaller features go, in metres
  bool keeps_faces = false;  // of boundaries and interfaces, and not only their shapes
  /// The size that a cell may grow to, if the geometry asks for none of its own.
  std::function<double(std::size_t)> allowed_size{};
};

/// Curved cells stay as they are.
Mesh repaired(const Mesh& mesh, const RepairOptions& options);

}  // namespace dgwave
