#include "ranks/launch.hpp"

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace dgwave::ranks {
namespace {

/// As Open MPI's launcher, a PMI one, or Slurm with PMIx tells its processes; 0 if none does.
double launched_ranks() {
  const bool pmix = !environment_variable("PMIX_RANK").empty();
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", pmix ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE"}) {
    if (const std::optional<double> count = parse_number(environment_variable(name))) return *count;
  }
  return 0;
}

}  // namespace

std::unique_ptr<World> join_world() {
  const double launched = launched_ranks();
  // With --pty only the first task is alive, as a shell.
  const std::string tasks = environment_variable("SLURM_STEP_NUM_TASKS");
  if (launched == 0 && parse_number(tasks).value_or(1) > 1 &&
      environment_variable("SLURM_PTY_PORT").empty()) {
    refuse(
        "",
        "srun started {} tasks that do not form one MPI world, so each would run the whole case. Use `srun "
        "--mpi=pmix`, or set SLURM_MPI_TYPE=pmix. If each task has a case of its own, unset "
        "SLURM_STEP_NUM_TASKS.",
        tasks);
  }
  if (launched <= 1) return nullptr;
#ifdef DGWAVE_MPI
  std::unique_ptr<World> world = make_mpi_world();
  if (world->info().ranks != launched) {
    refuse("",
           "{} processes were started, but MPI joined {}. Use the launcher of the MPI that dgwave was built "
           "with, or `srun --mpi=pmix`.",
           launched, world->info().ranks);
  }
  return world;
#else
  refuse("",
         "{} ranks were started, but this dgwave was built without MPI. Run one, or build it where MPI is "
         "installed.",
         launched);
#endif
}

std::optional<int> first_rank_unlike(World& world, const std::string& text) {
  std::optional<int> unlike;
  if (world.info().rank > 0) world.send(0, text);
  for (int rank = 1; rank < world.info().ranks && world.info().rank == 0; ++rank) {
    if (world.receive(rank) != text && !unlike) unlike = rank;
  }
  return unlike;
}

}  // namespace dgwave::ranks
