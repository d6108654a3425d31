// Sources, driven walls and receivers as vectors on elements.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// Also lists the signals that the loads number.
Loads make_loads(const Discretisation& d, std::vector<Excitation>& excitations);

/// That of the lowest-numbered region. Refuses, under `key`, a point outside the mesh.
Medium medium_at(const Discretisation& d, const Point& point, const std::string& key);

/// Also gives the part of each receiver that lies in cells which hold only a scattered field.
Probes make_probes(const Discretisation& d, std::vector<double>& unlit_shares);

/// Refuses, as those two would, a source or a receiver outside the mesh.
void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator);

}  // namespace dgwave
