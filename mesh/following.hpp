// Makes the faces of a mesh follow an interface that runs through its cells.
//
// A vertex near the interface moves onto it along an edge, and the other edges that cross it are split, as in
// isosurface stuffing (Labelle and Shewchuk, ACM Transactions on Graphics 26, 2007).
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "mesh/edge_splitting.hpp"

namespace dgwave {

struct Crossings {
  std::map<Edge, double> parts;  // of the way along each edge that the interface crosses
  std::set<Index> enclosed;      // vertices within a thin layer, which would lose it if they moved

  /// Two materials may place it differently.
  void add(const Edge& edge, double part) {
    double& kept = parts.try_emplace(edge, part).first->second;
    kept = std::min(kept, part);
  }
};

/// For a straight mesh whose hexahedra meet each other face to face. Boundaries and groups keep their shapes,
/// and periodic pairs come apart. It gives nothing if there is no crossing, or if hexahedra would have to be
/// split and may not. `cross` gives the crossings of any mesh that has this one's cell labels.
std::optional<Mesh> following_interface(const Mesh& mesh, const std::function<Crossings(const Mesh&)>& cross,
                                        bool may_split);

}  // namespace dgwave
