// How traces pass between elements of different orders, and across mortars.
//
// With I a trace at the Gauss points of a piece, w their weights and W an element's own face mass, each side
// reads
//
//     ghost = W^-1 sum over pieces of I_own^T w I_other q_other.
//
// The two maps are adjoint and neither increases a norm, so with equal penalties the energy cannot grow.
#pragma once

#include "kernels/problem/problem.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// Fills in the problem's `trace_maps` and `mortars`. Refuses a mortar that is not flat.
void add_trace_maps(const Space& space, Problem& problem);

}  // namespace dgwave
