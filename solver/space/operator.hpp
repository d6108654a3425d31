// The geometry, materials and fluxes of the DG operator.
#pragma once

#include "kernels/problem/problem.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

/// Metals stand still, and are walls to the others. Curved and graded simplices get no response.
Operator assemble_operator(const Space& space);
MediumMemory assemble_memory(const Space& space);

/// Appends a Coupling between the impedances z and beyond, which may be zero or infinite.
void append_coupling(std::vector<double>& table, double z, double beyond, const Penalties& penalties = {});

/// The gradient of the height over a face, at the element's centre and scaled.
Point gradient_of(const Operator& op, std::size_t element, int face);

}  // namespace dgwave
