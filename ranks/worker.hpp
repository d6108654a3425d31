// What every rank does: it holds its part of the problem on its device, and answers the root's requests.
#pragma once

#include "kernels/subproblems/coupled.hpp"
#include "ranks/messages.hpp"
#include "ranks/world.hpp"

namespace dgwave::ranks {

/// Gives a rank its share of its machine's cores, unless `threads` or OMP_NUM_THREADS says otherwise.
void share_cores(const RankInfo& info, int threads);

/// What the program does with a rank's part, beside stepping it.
class PartHolder {
 public:
  virtual ~PartHolder() = default;
  /// They count ranks from its own on, and round again from rank 0.
  virtual std::vector<Subproblem> assemble(std::string plan) = 0;
  /// Of the part in the whole.
  [[nodiscard]] virtual const Placement& placement() const = 0;
  /// The back end numbers its values as the part does.
  virtual std::string perform(const std::string& task, Backend& backend) = 0;
};

/// Its replies report a failure, which is not thrown and never leaves another rank waiting.
class Worker final : private Exchange {
 public:
  Worker(World& world, PartHolder& holder) : world_(world), holder_(holder) {}

  Reply assemble(std::string plan);
  /// Refuses a part that the device cannot hold.
  const CoupledBackend& prepare(const Device& device, const Tuning& tuning);
  Reply answer(const Request& request);

 private:
  [[nodiscard]] bool takes_gpu_memory() const override { return world_.takes_gpu_memory(); }
  void start(std::span<const Message> messages, const Hook& await) override;
  void finish(const Hook& arrived) override { world_.finish_transfers(arrived); }

  void carry_out(const Request& request, Reply& reply);
  void send_remaining_traces(const Batch& batch);

  World& world_;
  PartHolder& holder_;
  std::vector<Subproblem> subproblems_;  // until the back end has them
  std::unique_ptr<CoupledBackend> backend_;
  std::vector<std::uint32_t> probes_;  // its own, among the whole's
  std::size_t whole_probes_ = 0;
  std::size_t trades_ = 0;  // started in this batch
};

/// The life of every rank but the root. Gives the exit status.
int serve(World& world, PartHolder& holder, const std::function<void()>& work_alone);

}  // namespace dgwave::ranks
