// Each element's order.
#pragma once

#include "solver/scene/scene.hpp"

namespace dgwave {

/// As the model gives them. Cells that were added for the PML get at least `pml_order`, which it was planned
/// for.
Orders element_orders(const Scene& scene, int pml_order = 1);

}  // namespace dgwave
