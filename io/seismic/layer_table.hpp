// A velocity model as a table of flat layers.
#pragma once

#include <vector>

#include "core/files.hpp"

namespace dgwave {

/// In SI units. What the table lacks is zero.
struct FlatLayer {
  double depth;  // of its top
  double vp, density, vs, qp, qs;
};

/// From the top down; the last has no end. Each row gives the `depth` of a layer's top, or its `thickness`.
std::vector<FlatLayer> read_layer_table(const Path& file, const std::string& key, bool needs_vs);

}  // namespace dgwave
