// Boundaries that are one face of an endless repetition.
#pragma once

#include "mesh/mesh.hpp"

namespace dgwave {

/// Two sets of boundary groups, of which the second is the first moved along a straight line.
struct PeriodicPair {
  std::string key;
  std::array<std::string, 2> names;
  std::array<std::vector<int>, 2> groups;
};

/// Makes the pairs' faces neighbours, unless they are already, and gives each pair's translation. The cells
/// and vertices may be renumbered. Refuses faces that do not match, saying where.
std::vector<Point> join_periodic(Mesh& mesh, const std::vector<PeriodicPair>& pairs);

/// For each vertex, the first among its periodic images.
std::vector<Index> first_images(const Mesh& mesh);

}  // namespace dgwave
