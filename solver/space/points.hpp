// Where sources and receivers lie in the mesh.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

struct Share {
  Location location;
  double weight;
};

/// The cells that share a point, with weights that sum to one. A point on a face, edge or vertex is shared by
/// measure, which keeps a symmetric case symmetric, but never across a wall or into a higher-numbered region.
std::vector<Share> place(const Discretisation& d, const Point& point, const std::string& key,
                         const std::string& what);

/// The key and the name under which messages cite one point of a source.
std::pair<std::string, std::string> citation(const Source& source, const Emitter& emitter);

/// That of the lowest-numbered region. Refuses, under `key`, a point outside the mesh.
Medium medium_at(const Discretisation& d, const Point& point, const std::string& key);

/// Also gives the part of each receiver that lies in cells which hold only a scattered field.
Probes make_probes(const Discretisation& d, std::vector<double>& unlit_shares);

/// Refuses, as a run would, a source or a receiver outside the mesh.
void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator);

}  // namespace dgwave
