// What every rank does: it holds its subproblems on its device, and answers the root's requests.
#pragma once

#include "kernels/subproblems/coupled.hpp"
#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives a rank its share of its machine's cores, unless `threads` or OMP_NUM_THREADS says otherwise.
void share_cores(const RankInfo& info, int threads);

class Worker final : private Exchange {
 public:
  explicit Worker(World& world) : world_(world) {}

  /// Refuses subproblems that the device cannot hold.
  const CoupledBackend& prepare(std::vector<Subproblem> subproblems, const Device& device,
                                const Tuning& tuning);
  /// A failure is reported, not thrown, and never leaves another rank waiting.
  Reply answer(const Request& request);

 private:
  [[nodiscard]] bool takes_gpu_memory() const override { return world_.takes_gpu_memory(); }
  void start(std::span<const Message> messages) override;
  void finish() override { world_.finish_transfers(); }

  void carry_out(const Request& request, Reply& reply);
  void send_remaining_traces(const Batch& batch);

  World& world_;
  std::unique_ptr<CoupledBackend> backend_;  // none for a rank without elements
  std::size_t trades_ = 0;                   // started in this batch
};

/// The life of every rank but the root. Gives the exit status.
int serve(World& world, const std::function<void()>& work_alone);

}  // namespace dgwave::ranks
