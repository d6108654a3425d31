// What every rank does: it holds one part on its device, and carries out rank 0's orders on it.
#pragma once

#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives a rank its share of its machine's cores, unless `threads` or OMP_NUM_THREADS says otherwise.
void share_cores(const RankInfo& info, int threads);

class Worker {
 public:
  Worker(World& world, Part part);

  /// Refuses a part that the device cannot hold. Gives the plan.
  Prepared& prepare(const Device& device, const Tuning& tuning);

  /// A failure is reported, not thrown, and never leaves another rank waiting.
  Reply obey(const Order& order);

 private:
  /// One level's.
  struct Channel final : Exchange {
    Channel(World& the_world, const Part& part, int level);
    [[nodiscard]] bool takes_gpu_memory() const override { return world.takes_gpu_memory(); }
    void start(const char* sent, char* received) override;
    void finish() override { world.finish_transfers(); }

    World& world;
    std::vector<Neighbour> neighbours;
    std::size_t trace_bytes;
    std::size_t started = 0;  // in this batch
  };

  void carry_out(const Order& order, Reply& reply);
  void run_batch(const Order& order, Reply& reply);
  void send_remaining_traces(const Order& order);

  World& world_;
  Part part_;
  std::vector<Channel> channels_;
  Prepared prepared_;
};

/// The life of every rank but 0. Gives the exit status.
int serve(World& world);

}  // namespace dgwave::ranks
