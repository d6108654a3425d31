#include "ranks/root.hpp"

#include "core/error.hpp"
#include "core/stop.hpp"
#include "kernels/subproblems/decomposition.hpp"
#include "ranks/worker.hpp"

namespace dgwave::ranks {
namespace {

void announce(World& world, Request& request) {
  std::string bytes = to_bytes(request);
  world.broadcast(bytes);
}

using ReplyTaker = std::function<void(const Reply&)>;

/// Hears every rank, so that all are in step even if it throws.
void hear_all(World& world, Reply own, const ReplyTaker& take) {
  Reply failure;
  int failed = 0;
  for (int rank = 0; rank < world.info().ranks; ++rank) {
    const Reply reply = rank == 0 ? std::exchange(own, {}) : from_bytes<Reply>(world.receive(rank));
    if (reply.stop) request_stop();
    if (!failure.error.empty()) continue;
    if (reply.error.empty()) {
      take(reply);
    } else {
      failure = reply;
      failed = rank;
    }
  }
  if (failure.refused) refuse(failure.error_key, "on rank {}, {}", failed, failure.error);
  if (!failure.error.empty()) fail("on rank {}, {}", failed, failure.error);
}

class RootBackend final : public Backend {
 public:
  RootBackend(World& world, std::unique_ptr<Worker> own) : world_(world), own_(std::move(own)) {}

  void set_loads(const Loads& loads) override { ask(loads); }
  void set_probes(const Probes& probes) override { ask(probes); }
  void upload(ArrayId array, int state, std::size_t first, std::span<const double> values) override {
    ask(Upload{array, state, first, {values.begin(), values.end()}});
  }
  void download(ArrayId array, int state, std::size_t first, std::span<double> values) override {
    gather(Download{array, state, first, values.size()}, first, values);
  }
  void download_field(int state, int field, std::span<double> values) override {
    gather(DownloadField{state, field}, 0, values);
  }
  void begin(std::span<const double> signals, std::size_t records) override {
    if (!batch_.commands.empty()) collect();
    batch_ = {{signals.begin(), signals.end()}, records, {}};
  }
  void enqueue(const Command& command) override { batch_.commands.push_back(command); }
  /// Sums in the order of the ranks, so that a run repeats to the bit.
  Records collect() override {
    Records records;
    ask(std::exchange(batch_, {}), [&](const Reply& reply) {
      for (const PartialRecords& part : reply.records) part.add_to(records);
    });
    return records;
  }

 private:
  void ask(
      Request request, const ReplyTaker& take = [](const Reply& /*reply*/) {}) {
    if (!batch_.commands.empty()) collect();
    announce(world_, request);
    hear_all(world_, own_->answer(request), take);
  }
  void gather(Request request, std::size_t first, std::span<double> piece) {
    ask(std::move(request), [&](const Reply& reply) {
      for (const Gathered& part : reply.values) part.scatter(first, piece);
    });
  }

  World& world_;
  std::unique_ptr<Worker> own_;
  Batch batch_;
};

/// That a rank sends for a stage of all its elements, if each stepped once.
std::size_t halo_bytes(const Problem& whole, const std::vector<int>& owners, int ranks) {
  std::vector<std::size_t> values(ranks);
  for (std::size_t element = 0; element < owners.size(); ++element) {
    for (const std::uint32_t link : whole.op.links_of(element)) {
      if (cell_of(link) < owners.size() && owners[cell_of(link)] != owners[element])
        values[owners[element]] += whole.type_of(cell_of(link)).shape.trace_values();
    }
  }
  return std::ranges::max(values) * whole.shape().real_bytes;
}

}  // namespace

Prepared<Backend> prepare_all(World& world, const Problem& whole, const Levels& levels,
                              std::vector<int> owners, const Device& device, const Tuning& tuning,
                              Prepare how) {
  const int ranks = world.info().ranks;
  // The root chooses the plan for all, so its part must not be an empty one.
  const int first_owner = owners.front();
  for (int& owner : owners) owner = (owner + ranks - first_owner) % ranks;
  const std::size_t most_bytes = halo_bytes(whole, owners, ranks);
  Decomposition decomposition(whole, levels, std::move(owners), ranks);
  auto own = std::make_unique<Worker>(world);
  const CoupledBackend& prepared = own->prepare(decomposition.subproblems_of(0), device, tuning);
  Facts plan = prepared.plan();
  how.plan = description_of(plan);
  if (tuning.family) how.family = static_cast<int>(*tuning.family);
  how.tuning_seconds = tuning.seconds;
  Request request = std::move(how);
  announce(world, request);
  try {
    for (int rank = 1; rank < ranks; ++rank) {
      std::vector<Subproblem> subproblems = decomposition.subproblems_of(rank);
      world.send(rank, to_bytes(subproblems));
    }
  } catch (const std::bad_alloc&) {
    world.abort("out of memory while dividing the mesh");
  }
  std::map<std::string, int> ranks_on{{device.uuid(), 1}};
  int most = 1;
  hear_all(world, {}, [&](const Reply& reply) {
    if (!reply.gpu.empty()) most = std::max(most, ++ranks_on[reply.gpu]);
  });
  if (most > 1)
    tuning.inform(
        fmt::format("{} ranks share one GPU, which is slower than one rank alone. Under Slurm, ask for "
                    "--gpus-per-task=1.",
                    most));
  plan["halo_bytes"] = static_cast<long>(most_bytes);
  if (device.own_memory()) plan["halo_memory"] = world.takes_gpu_memory() ? "device" : "pinned";
  return {std::make_unique<RootBackend>(world, std::move(own)), plan, prepared.tuning_seconds()};
}

void let_work_alone(World& world) {
  Request request = WorkAlone{};
  announce(world, request);
}

void dismiss(World& world, int status) {
  Request request = Leave{status};
  announce(world, request);
}

}  // namespace dgwave::ranks
