// The part of the operator that belongs to media with memory.
#pragma once

#include "kernels/problem/medium_memory.hpp"
#include "solver/space/space.hpp"

namespace dgwave {

MediumMemory assemble_memory(const Space& space);

}  // namespace dgwave
