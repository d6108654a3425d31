// What every rank does: it holds one part on its device, and carries out rank 0's orders on it.
#pragma once

#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives a rank its share of its machine's cores, unless `threads` or OMP_NUM_THREADS says otherwise.
void share_cores(const Seat& seat, int threads);

class Performer final : private Exchange {
 public:
  Performer(World& world, Part part) : world_(world), part_(std::move(part)) {}

  /// Refuses a part that the device cannot hold. Gives the plan.
  Prepared& prepare(const Device& device, const Tuning& tuning);

  /// A failure is reported, not thrown, and never leaves another rank waiting.
  Reply obey(const Order& order);

 private:
  [[nodiscard]] bool takes_gpu_memory() const override { return world_.takes_gpu_memory(); }
  void start(const char* sent, char* received) override;
  void finish() override { world_.finish_transfers(); }

  void run_batch(const Order& order, Reply& reply);
  void move_piece(const Order& order, Reply& reply);
  void move_store(const Order& order, Reply& reply);

  World& world_;
  Part part_;
  Prepared prepared_;
  std::size_t exchanges_ = 0;  // started in this batch
};

/// The life of every rank but 0. Gives the exit status.
int serve(World& world);

}  // namespace dgwave::ranks
