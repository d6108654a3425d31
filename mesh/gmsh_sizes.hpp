#pragma once

#include "mesh/import.hpp"

namespace dgwave {

/// By dimension and tag, in metres.
using EntitySizes = std::map<std::pair<int, int>, double>;
EntitySizes entity_sizes(const MeshFile& file, int dim);

/// Whether the open model has a quarter of a tube or a ball, or more of one.
bool has_tube();

/// Whether any curve of the open model is of another type than a line.
bool has_bent_curve();

/// False where Gmsh might never finish with sizes that follow the open model's bends: at a cone's point, and
/// on the ruled surfaces of its built-in kernel, whose curvature is noisy.
bool curvature_can_set_sizes(double least_size);

/// Holds the open model's elements to the file's sizes by region and at points. Refuses unknown groups.
void limit_local_sizes(const MeshFile& file, int dim, double size_factor);

}  // namespace dgwave
