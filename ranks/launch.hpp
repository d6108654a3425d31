// How the processes that a launcher started find each other.
#pragma once

#include "core/world.hpp"

namespace dgwave::ranks {

/// Null unless mpirun or srun started several ranks: a serial run never starts MPI.
std::unique_ptr<World> join_world();

/// Starts MPI, and ends it with the result. Only builds with MPI define it.
std::unique_ptr<World> make_mpi_world();

/// Every rank calls it. Rank 0 learns of the first whose text differs from its own.
std::optional<int> first_rank_unlike(World& world, const std::string& text);

}  // namespace dgwave::ranks
