#include "ranks/worker.hpp"

#include <algorithm>
#include <thread>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/stop.hpp"
#include "kernels/cpu/cpu.hpp"
#include "kernels/subproblems/coupled.hpp"

namespace dgwave::ranks {
namespace {

template <class Work>
Reply reply_to(const Work& work) {
  Reply reply;
  try {
    work(reply);
  } catch (const InputError& error) {
    reply.refused = true;
    reply.error_key = error.key();
    reply.error = error.what();
  } catch (const std::bad_alloc&) {
    reply.error = "out of memory";
  } catch (const std::exception& error) {
    reply.error = error.what();
  }
  reply.stop = stop_requested();
  return reply;
}

}  // namespace

void share_cores(const RankInfo& info, int threads) {
  if (threads == 0 && environment_variable("OMP_NUM_THREADS").empty()) {
    threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / info.local_ranks, 1,
                         cpu::threads());
  }
  if (threads > 0) cpu::set_threads(threads);
}

Worker::Channel::Channel(World& the_world, const Part& part, int level)
    : world(the_world),
      neighbours(part.neighbours_at(level)),
      trace_bytes(part.problem.op.trace_values() * part.problem.op.shape.real_bytes) {}

void Worker::Channel::start(const char* sent, char* received) {
  for (const Neighbour& neighbour : neighbours) {
    world.start_receiving(neighbour.rank, received, neighbour.received * trace_bytes);
    world.start_sending(neighbour.rank, sent, neighbour.sent * trace_bytes);
    received += neighbour.received * trace_bytes;
    sent += neighbour.sent * trace_bytes;
  }
  ++started;
}

Worker::Worker(World& world, Part part) : world_(world), part_(std::move(part)) {
  for (int level = 0; level < part_.problem.levels.count(); ++level)
    channels_.emplace_back(world, part_, level);
}

Prepared& Worker::prepare(const Device& device, const Tuning& tuning) {
  const Problem& problem = part_.problem;
  require_device_memory(device, backend_bytes(problem.op.shape, problem.first_wall_ghost(), problem.states) +
                                    extra_bytes(problem));
  std::vector<Exchange*> exchanges;
  exchanges.reserve(channels_.size());
  for (Channel& channel : channels_) exchanges.push_back(&channel);
  prepared_ = prepare_levels(device, problem, tuning, exchanges);
  return prepared_;
}

Reply Worker::obey(const Order& order) {
  for (Channel& channel : channels_) channel.started = 0;
  Reply result = reply_to([&](Reply& reply) {
    if (prepared_.backend) carry_out(order, reply);  // else its part is empty
  });
  if (!result.error.empty()) send_remaining_traces(order);
  return result;
}

void Worker::carry_out(const Order& order, Reply& reply) {
  Backend& backend = *prepared_.backend;
  const Placement& placement = part_.placement;
  const auto store = static_cast<Store>(order.field);
  switch (order.kind) {
    case Order::Kind::upload:
      return placement.upload(backend, order.number, order.first, order.values);
    case Order::Kind::download:
      reply.values = placement.download(backend, order.number, order.first, order.count);
      return;
    case Order::Kind::download_field:
      reply.values.resize(part_.problem.op.nodes());
      return backend.download_field(order.number, order.field, reply.values);
    case Order::Kind::upload_store:
      return backend.upload_store(store, order.number, placement.pick_store(store, order.values));
    case Order::Kind::download_store:
      reply.values.resize(part_.problem.store_values(store));
      return backend.download_store(store, order.number, reply.values);
    default:
      return run_batch(order, reply);
  }
}

void Worker::run_batch(const Order& order, Reply& reply) {
  Backend& backend = *prepared_.backend;
  backend.begin(order.values, order.count);
  for (const auto& [kind, stage] : order.calls) {
    if (kind == Call::Kind::apply) backend.apply(stage);
    if (kind == Call::Kind::transfer) backend.transfer(order.stitches[stage.signal_row]);
    if (kind == Call::Kind::hand_back) backend.hand_back(stage.level, stage.input);
    if (kind == Call::Kind::record_probes) backend.record_probes(stage.input);
    if (kind == Call::Kind::record_energy) backend.record_energy(stage.input);
    if (kind == Call::Kind::record_load_power) backend.record_load_power(stage.input, stage.signal_row);
    if (kind == Call::Kind::monitor) backend.monitor(stage.input, stage.signal_row);
  }
  reply.records = backend.collect();
}

/// The neighbours wait for them, though no result will count.
void Worker::send_remaining_traces(const Order& order) {
  const Halo& halo = part_.problem.halo;
  const std::vector<double> zeros(halo.sent.size() * part_.problem.op.trace_values());
  std::vector<double> ignored(halo.received * part_.problem.op.trace_values());
  std::vector<std::size_t> due(channels_.size());
  world_.finish_transfers();
  for (const auto& [kind, stage] : order.calls) {
    const bool trades = kind == Call::Kind::apply ||
                        (kind == Call::Kind::transfer && order.stitches[stage.signal_row].halo_state >= 0);
    Channel& channel = channels_[stage.level];
    if (!trades || ++due[stage.level] <= channel.started) continue;
    channel.start(reinterpret_cast<const char*>(zeros.data()), reinterpret_cast<char*>(ignored.data()));
    channel.finish();
  }
}

int serve(World& world) try {
  std::unique_ptr<Device> device;
  std::optional<Worker> worker;
  for (std::string bytes;;) {
    world.broadcast(bytes);
    const auto order = from_bytes<Order>(bytes);
    if (order.kind == Order::Kind::leave) return order.number;
    Reply reply;
    if (order.kind == Order::Kind::prepare) {
      const auto choice = from_bytes<DeviceChoice>(world.receive(0));
      auto part = from_bytes<Part>(world.receive(0));
      const bool idle = part.placement.elements.empty();
      worker.emplace(world, std::move(part));
      reply = reply_to([&](Reply& /*reply*/) {
        if (idle) return;
        share_cores(world.info(), choice.threads);
        Tuning tuning;
        tuning.kept_plan = choice.plan;
        device = open_device(choice.device, tuning.inform, world.info().local_rank);
        worker->prepare(*device, tuning);
      });
    } else {
      reply = worker.value().obey(order);
    }
    world.send(0, to_bytes(reply));
  }
} catch (const std::bad_alloc&) {
  world.abort("out of memory");
  return 1;
}

}  // namespace dgwave::ranks
