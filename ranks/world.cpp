#include "ranks/world.hpp"

#include <dirent.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "ranks/mpi_world.hpp"

namespace dgwave::ranks {
namespace {

/// What a rank shares in the place of a number.
constexpr std::uint64_t has_failed = UINT64_MAX;

/// As Open MPI's launcher, a PMI one, or Slurm with PMIx tells its processes; 0 if none does.
double launched_ranks() {
  const bool pmix = !environment_variable("PMIX_RANK").empty();
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", pmix ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE"}) {
    if (const std::optional<double> count = parse_number(environment_variable(name))) return *count;
  }
  return 0;
}

}  // namespace

void World::together(const std::function<void()>& work) {
  has_heard_of_failure_ = false;
  try {
    work();
    meet();
  } catch (...) {
    if (has_heard_of_failure_) return;
    all_gather(has_failed);
    throw;
  }
}

std::vector<std::uint64_t> World::share(std::uint64_t own) {
  std::vector<std::uint64_t> all = all_gather(own);
  has_heard_of_failure_ = std::ranges::count(all, has_failed) > 0;
  if (has_heard_of_failure_) fail("another rank has failed");
  return all;
}

void World::with_shared(const Path& file, const std::function<void(const Path& name)>& open) {
  meet();
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(file.parent_path().c_str()), closedir);
  if (!folder || !std::filesystem::exists(file))
    fail("{} cannot be seen. Put the results on a file system that all ranks share",
         file.parent_path().string());
  meet();
  // ROMIO takes whatever comes before a colon for a kind of file system.
  open(file.string().find(':') == std::string::npos
           ? file
           : Path(fmt::format("/proc/self/fd/{}", dirfd(folder.get()))) / file.filename());
  meet();
}

void World::write_pieces(const Path& file, std::string_view piece) {
  const std::vector<std::uint64_t> sizes = share(piece.size());
  if (info().rank == 0) reserve_space(file, std::accumulate(sizes.begin(), sizes.end(), 0.0));
  with_shared(file, [&](const Path& name) {
    if (!write_at(name, std::accumulate(sizes.begin(), sizes.begin() + info().rank, std::size_t{0}), piece))
      fail("cannot write {} through MPI", file.string());
  });
}

void World::trade_bytes(const char* from, const std::vector<std::uint64_t>& going, char* to,
                        const std::vector<std::uint64_t>& coming, std::size_t size) {
  meet();
  for (int rank = 0; rank < info().ranks; from += going[rank] * size, to += coming[rank++] * size) {
    start_receiving(rank, 0, to, coming[rank] * size);
    start_sending(rank, 0, from, going[rank] * size);
  }
  finish_transfers([](std::size_t /*number*/) {});
}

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
