// Each element's order.
#pragma once

#include "core/error.hpp"
#include "solver/scene/accuracy.hpp"

namespace dgwave {

/// As the model gives them. Cells that were added for the PML get at least `pml_order`, which it was planned
/// for.
Orders given_orders(const Scene& scene, int pml_order = 1);

/// The same, but `accuracy` or a room chooses those that the model leaves out.
Orders element_orders(const Scene& scene, const std::vector<Drive>& drives, int pml_order = 1);

/// [cell]: the highest degree of the polynomials that sources and receivers use. A near field's error lies in
/// a hexahedron's highest two, so `accuracy` leaves those out where the waves do not need them.
Orders point_degrees(const Scene& scene, const std::vector<Drive>& drives, Orders orders);

}  // namespace dgwave
