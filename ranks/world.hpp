// The ranks of a parallel run, and the few ways in which they talk.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace dgwave::ranks {

struct RankInfo {
  int rank = 0, ranks = 1;
  int local_rank = 0, local_ranks = 1;  // on its machine
};

class World {
 public:
  virtual ~World() = default;

  [[nodiscard]] virtual const RankInfo& info() const = 0;

  /// From rank 0. These three sleep through long waits, so that an idle rank takes no core from a busy one.
  virtual void broadcast(std::string& bytes) = 0;
  virtual void send(int to, const std::string& bytes) = 0;
  virtual std::string receive(int from) = 0;

  [[nodiscard]] virtual bool takes_gpu_memory() const = 0;
  virtual void start_sending(int to, int tag, const char* bytes, std::size_t size) = 0;
  virtual void start_receiving(int from, int tag, char* bytes, std::size_t size) = 0;
  virtual void finish_transfers() = 0;

  /// Ends every rank, for a failure that leaves them out of step.
  virtual void abort(const std::string& reason) = 0;
};

/// Null unless mpirun or srun started several ranks: a serial run never starts MPI.
std::unique_ptr<World> join_world();

/// Every rank calls it. Rank 0 learns of the first whose text differs from its own.
std::optional<int> first_rank_unlike(World& world, const std::string& text);

}  // namespace dgwave::ranks
