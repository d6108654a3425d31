#pragma once

#include "mesh/import.hpp"

namespace dgwave {

/// By dimension and tag, in metres.
using EntitySizes = std::map<std::pair<int, int>, double>;
EntitySizes entity_sizes(const MeshFile& file, int dim);

/// Whether the open model has a quarter of a tube or a ball, or more of one.
bool has_tube();

/// Whether a cone of the open model comes to a point, where sizes that follow its bends would have no end.
bool has_apex();

/// Holds the open model's elements to the file's sizes by region and at points. Refuses unknown groups.
void limit_local_sizes(const MeshFile& file, int dim, double size_factor);

}  // namespace dgwave
