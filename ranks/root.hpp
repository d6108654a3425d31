// Rank 0, the root, plans a run and leads its time loop. Its back end passes each batch of work on to all
// ranks, and joins their answers.
#pragma once

#include "ranks/worker.hpp"

namespace dgwave::ranks {

/// Each function throws the first rank's failure. Only the fields may be uploaded.
class RootBackend final : public Backend {
 public:
  RootBackend(World& world, PartHolder& holder) : world_(world), own_(world, holder) {}

  /// Has each rank assemble its part. `plan_of` is called for the root last. Gives the size of each array
  /// over all ranks.
  std::vector<std::size_t> assemble(int threads, const std::function<std::string(int rank)>& plan_of);
  /// The root chooses the kernels' plan for all, so its part must not be empty. `choice` is the workers'
  /// device.
  const CoupledBackend& prepare(const Device& device, const Tuning& tuning, const std::string& choice);
  /// Gives the answer of each rank's PartHolder.
  std::vector<std::string> perform(std::string task);

  void set_loads(const Loads& loads) override { ask(loads); }
  void set_probes(const Probes& probes) override { ask(probes); }
  void upload(ArrayId array, int state, std::size_t first, std::span<const double> values) override;
  void download(ArrayId array, int state, std::size_t first, std::span<double> values) override;
  void clear(ArrayId array, int state) override { ask(Clear{array, state}); }
  void download_field(int state, int field, std::span<double> values) override;
  void begin(std::span<const double> signals, std::size_t records) override;
  void enqueue(const Command& command) override { batch_.commands.push_back(command); }
  Records collect() override;
  /// All wait while the root hears each rank in turn.
  [[nodiscard]] double batch_seconds() const override {
    return std::max(Backend::batch_seconds(), 1e-3 * world_.info().ranks);
  }

 private:
  using ReplyTaker = std::function<void(const Reply&)>;
  void ask(Request request, const ReplyTaker& take = {});

  World& world_;
  Worker own_;
  Batch batch_;
};

/// Throws the first rank's failure.
void plan_together(World& world, PlanParts plan, const std::function<void()>& own_share);

/// Sets the other ranks to the work that `serve` was given. It does not wait for them.
void let_work_alone(World& world);

/// Lets the other ranks end, with this exit status.
void dismiss(World& world, int status);

}  // namespace dgwave::ranks
