#include "ranks/root.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/stop.hpp"
#include "ranks/worker.hpp"

namespace dgwave::ranks {
namespace {

void announce(World& world, Order& order) {
  std::string bytes = to_bytes(order);
  world.broadcast(bytes);
}

/// Hears every rank, so that all are in step even if it throws.
void hear_all(World& world, Reply own, const std::function<void(int rank, const Reply&)>& use) {
  Reply failure;
  int failed = 0;
  for (int rank = 0; rank < world.info().ranks; ++rank) {
    const Reply reply = rank == 0 ? std::exchange(own, {}) : from_bytes<Reply>(world.receive(rank));
    if (reply.stop) request_stop();
    if (!failure.error.empty()) continue;
    if (reply.error.empty()) {
      use(rank, reply);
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
  RootBackend(World& world, const Problem& whole, std::unique_ptr<Worker> own,
              std::vector<Placement> placements)
      : world_(world),
        size_(whole.op.element_values()),
        probes_(whole.probes.size()),
        own_(std::move(own)),
        placements_(std::move(placements)) {}

  void upload(int state, std::size_t first, std::span<const double> values) override {
    command({Order::Kind::upload, state, 0, first, values.size() / size_, {values.begin(), values.end()}},
            [](int /*rank*/, const Reply& /*reply*/) {});
  }

  void download(int state, std::size_t first, std::span<double> values) override {
    command(
        {Order::Kind::download, state, 0, first, values.size() / size_},
        [&](int rank, const Reply& reply) { placements_[rank].place_piece(reply.values, first, values); });
  }

  void download_field(int state, int field, std::span<double> values) override {
    command({Order::Kind::download_field, state, field},
            [&](int rank, const Reply& reply) { placements_[rank].place_field(reply.values, values); });
  }

  void upload_store(Store store, int state, std::span<const double> values) override {
    command({Order::Kind::upload_store, state, static_cast<int>(store), 0, 0, {values.begin(), values.end()}},
            [](int /*rank*/, const Reply& /*reply*/) {});
  }

  void download_store(Store store, int state, std::span<double> values) override {
    command({Order::Kind::download_store, state, static_cast<int>(store)}, [&](int rank, const Reply& reply) {
      placements_[rank].place_store(store, reply.values, values);
    });
  }

  void begin(std::span<const double> signals, std::size_t records) override {
    if (!batch_.calls.empty()) collect();
    batch_.values.assign(signals.begin(), signals.end());
    batch_.count = records;
  }
  void apply(const Stage& stage) override { batch_.calls.push_back({Call::Kind::apply, stage}); }
  void transfer(const LevelTransfer& transfer) override {
    batch_.calls.push_back({Call::Kind::transfer, {0, 0, 0, 0, batch_.stitches.size(), transfer.level}});
    batch_.stitches.push_back(transfer);
  }
  void hand_back(int level, int state) override {
    batch_.calls.push_back({Call::Kind::hand_back, {state, 0, 0, 0, 0, level}});
  }
  void record_probes(int state) override {
    batch_.calls.push_back({Call::Kind::record_probes, {state, 0, 0, 0, 0}});
  }
  void record_energy(int state) override {
    batch_.calls.push_back({Call::Kind::record_energy, {state, 0, 0, 0, 0}});
  }
  void record_load_power(int state, std::size_t signal_row) override {
    batch_.calls.push_back({Call::Kind::record_load_power, {state, 0, 0, 0, signal_row}});
  }
  void monitor(int state, std::size_t phases) override {
    batch_.calls.push_back({Call::Kind::monitor, {state, 0, 0, 0, phases}});
  }

  /// Sums in the order of the ranks, so that a run repeats to the bit.
  Records collect() override {
    Records records;
    command(std::exchange(batch_, {Order::Kind::batch}), [&](int rank, const Reply& reply) {
      placements_[rank].add_records(reply.records, probes_, records);
    });
    return records;
  }

 private:
  void command(Order order, const std::function<void(int rank, const Reply&)>& use) {
    if (!batch_.calls.empty()) collect();
    announce(world_, order);
    hear_all(world_, own_->obey(order), use);
  }

  World& world_;
  std::size_t size_, probes_;
  std::unique_ptr<Worker> own_;
  std::vector<Placement> placements_;
  Order batch_{Order::Kind::batch};
};

}  // namespace

Prepared prepare_all(World& world, const Problem& whole, std::vector<int> owners, const Device& device,
                     const Tuning& tuning, DeviceChoice choice) {
  const int ranks = world.info().ranks;
  // Rank 0 chooses the plan for all, so its part must not be an empty one.
  const int first_owner = owners.front();
  for (int& owner : owners) owner = (owner + ranks - first_owner) % ranks;
  const Division division(whole, std::move(owners), ranks);

  std::vector<Placement> placements;
  std::size_t most_traces = 0;
  const auto part_of = [&](int rank) {
    Part part = division.part(rank);
    placements.push_back(part.placement);
    most_traces = std::max(most_traces, part.problem.halo.sent.size());
    return part;
  };
  auto own = std::make_unique<Worker>(world, part_of(0));
  const Prepared& prepared = own->prepare(device, tuning);
  Facts plan = prepared.plan;
  const double tuning_seconds = prepared.tuning_seconds;
  choice.plan = description_of(plan);

  Order order{Order::Kind::prepare};
  announce(world, order);
  try {
    for (int rank = 1; rank < ranks; ++rank) {
      Part part = part_of(rank);
      world.send(rank, to_bytes(choice));
      world.send(rank, to_bytes(part));
    }
  } catch (const std::bad_alloc&) {
    world.abort("out of memory while dividing the mesh");
  }
  hear_all(world, {}, [](int /*rank*/, const Reply& /*reply*/) {});
  plan["halo_bytes"] = static_cast<long>(most_traces * whole.op.trace_values() * whole.op.shape.real_bytes);
  if (device.own_memory()) plan["halo_memory"] = world.takes_gpu_memory() ? "device" : "pinned";
  return {std::make_unique<RootBackend>(world, whole, std::move(own), std::move(placements)), plan,
          tuning_seconds};
}

void dismiss(World& world, int status) {
  Order order{Order::Kind::leave, status};
  announce(world, order);
}

}  // namespace dgwave::ranks
