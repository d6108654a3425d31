#include "ranks/performer.hpp"

#include <algorithm>
#include <thread>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/stop.hpp"
#include "kernels/cpu/cpu.hpp"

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

void share_cores(const Seat& seat, int threads) {
  if (threads == 0 && environment_variable("OMP_NUM_THREADS").empty()) {
    threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / seat.local_ranks, 1,
                         cpu::threads());
  }
  if (threads > 0) cpu::set_threads(threads);
}

Prepared& Performer::prepare(const Device& device, const Tuning& tuning) {
  const Problem& problem = part_.problem;
  require_device_memory(device, backend_bytes(problem.op.shape, problem.first_wall_ghost(), problem.states) +
                                    extra_bytes(problem));
  prepared_ = device.prepare(problem, tuning);
  prepared_.backend->connect(*this);
  return prepared_;
}

void Performer::start(const char* sent, char* received) {
  const std::size_t bytes = part_.problem.op.trace_values() * part_.problem.op.shape.real_bytes;
  for (const Neighbour& neighbour : part_.neighbours) {
    world_.start_receiving(neighbour.rank, received, neighbour.received * bytes);
    world_.start_sending(neighbour.rank, sent, neighbour.sent * bytes);
    received += neighbour.received * bytes;
    sent += neighbour.sent * bytes;
  }
  ++exchanges_;
}

Reply Performer::obey(const Order& order) {
  exchanges_ = 0;
  Reply result = reply_to([&](Reply& reply) {
    if (!prepared_.backend) return;  // its part is empty
    if (order.kind == Order::Kind::batch) return run_batch(order, reply);
    if (order.kind == Order::Kind::upload_store || order.kind == Order::Kind::download_store)
      return move_store(order, reply);
    if (order.kind != Order::Kind::download_field) return move_piece(order, reply);
    reply.values.resize(part_.problem.op.nodes());
    prepared_.backend->download_field(order.number, order.field, reply.values);
  });
  if (result.error.empty()) return result;

  // The neighbours wait for the rest of the batch's traces, though no result will count.
  const Halo& halo = part_.problem.halo;
  const auto stages =
      static_cast<std::size_t>(std::count_if(order.calls.begin(), order.calls.end(), [](const Call& call) {
        return call.kind == Call::Kind::apply;
      }));
  const std::vector<double> zeros(halo.sent.size() * part_.problem.op.trace_values());
  std::vector<double> ignored(halo.received * part_.problem.op.trace_values());
  for (finish(); exchanges_ < stages; finish())
    start(reinterpret_cast<const char*>(zeros.data()), reinterpret_cast<char*>(ignored.data()));
  return result;
}

void Performer::run_batch(const Order& order, Reply& reply) {
  Backend& backend = *prepared_.backend;
  backend.begin(order.values, order.count);
  for (const Call& call : order.calls) {
    if (call.kind == Call::Kind::apply) backend.apply(call.stage);
    if (call.kind == Call::Kind::record_probes) backend.record_probes(call.stage.input);
    if (call.kind == Call::Kind::record_energy) backend.record_energy(call.stage.input);
    if (call.kind == Call::Kind::monitor) backend.monitor(call.stage.input, call.stage.signal_row);
  }
  Records records = backend.collect();
  reply.values = std::move(records.samples);
  reply.energies = std::move(records.energies);
  reply.powers = std::move(records.powers);
}

void Performer::move_piece(const Order& order, Reply& reply) {
  const std::size_t size = part_.problem.op.element_values();
  for (const auto& [first, last] : part_.holding.runs_in(order.first, order.first + order.count)) {
    std::vector<double> values((last - first) * size);
    if (order.kind == Order::Kind::download) {
      prepared_.backend->download(order.number, first, values);
      reply.values.insert(reply.values.end(), values.begin(), values.end());
      continue;
    }
    for (std::size_t i = first; i < last; ++i)
      std::copy_n(&order.values[(part_.holding.elements[i] - order.first) * size], size,
                  &values[(i - first) * size]);
    prepared_.backend->upload(order.number, first, values);
  }
}

void Performer::move_store(const Order& order, Reply& reply) {
  const auto store = static_cast<Store>(order.field);
  if (order.kind == Order::Kind::download_store) {
    reply.values.resize(part_.problem.store_values(store));
    return prepared_.backend->download_store(store, order.number, reply.values);
  }
  std::vector<double> values;
  for (const auto& [first, last] : part_.holding.stores[order.field])
    values.insert(values.end(), order.values.data() + first, order.values.data() + last);
  prepared_.backend->upload_store(store, order.number, values);
}

int serve(World& world) try {
  std::unique_ptr<Device> device;
  std::optional<Performer> performer;
  for (std::string bytes;;) {
    world.broadcast(bytes);
    const auto order = from_bytes<Order>(bytes);
    if (order.kind == Order::Kind::leave) return order.number;
    Reply reply;
    if (order.kind == Order::Kind::prepare) {
      const auto briefing = from_bytes<Briefing>(world.receive(0));
      auto part = from_bytes<Part>(world.receive(0));
      const bool idle = part.holding.elements.empty();
      performer.emplace(world, std::move(part));
      reply = reply_to([&](Reply& /*reply*/) {
        if (idle) return;
        share_cores(world.seat(), briefing.threads);
        Tuning tuning;
        tuning.kept_plan = briefing.plan;
        device = open_device(briefing.device, tuning.inform, world.seat().local_rank);
        performer->prepare(*device, tuning);
      });
    } else {
      reply = performer.value().obey(order);
    }
    world.send(0, to_bytes(reply));
  }
} catch (const std::bad_alloc&) {
  world.abort("out of memory");
  return 1;
}

}  // namespace dgwave::ranks
