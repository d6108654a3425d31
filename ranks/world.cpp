#include "ranks/world.hpp"

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "ranks/mpi_world.hpp"

namespace dgwave::ranks {
namespace {

/// As Open MPI's launcher, a PMI one, or Slurm with PMIx tells its processes.
double launched_ranks() {
  const bool pmix = !environment_variable("PMIX_RANK").empty();
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", pmix ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE"}) {
    if (const std::optional<double> count = parse_number(environment_variable(name))) return *count;
  }
  return 1;
}

}  // namespace

std::unique_ptr<World> join_world() {
  const double launched = launched_ranks();
  if (launched <= 1) return nullptr;
#ifdef DGWAVE_MPI
  std::unique_ptr<World> world = make_mpi_world();
  if (world->seat().ranks != launched) {
    refuse("",
           "{} processes were started, but MPI joined {}. Use the launcher of the MPI that dgwave was built "
           "with, or `srun --mpi=pmix`.",
           launched, world->seat().ranks);
  }
  return world;
#else
  refuse("",
         "{} ranks were started, but this dgwave was built without MPI. Run one, or build it where MPI is "
         "installed.",
         launched);
#endif
}

}  // namespace dgwave::ranks
