// Sources, driven walls and receivers as vectors on elements.
#pragma once

#include "solver/discretisation.hpp"

namespace dgwave {

/// Also lists the signals that the loads number.
Loads make_loads(const Discretisation& d, std::vector<Excitation>& excitations);

/// One of the lowest-numbered region. Refuses, under `key`, a point outside the mesh.
std::size_t cell_holding(const Discretisation& d, const Point& point, const std::string& key);

Probes make_probes(const Discretisation& d);

/// Refuses, as those two would, a source or a receiver outside the mesh.
void require_points_inside(const Model& model, const Mesh& mesh, const Locator& locator);

}  // namespace dgwave
