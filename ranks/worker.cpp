#include "ranks/worker.hpp"

#include <algorithm>
#include <thread>

#include <deque>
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

void share_cores(const RankInfo& info, int threads) {
  if (threads == 0 && environment_variable("OMP_NUM_THREADS").empty()) {
    threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / info.local_ranks, 1,
                         cpu::threads());
  }
  if (threads > 0) cpu::set_threads(threads);
}

const CoupledBackend& Worker::prepare(std::vector<Subproblem> subproblems, const Device& device,
                                      const Tuning& tuning) {
  double bytes = 0;
  for (const Subproblem& each : subproblems) bytes += backend_bytes(each.problem, {});
  require_device_memory(device, bytes);
  Exchange* exchange = this;
  backend_ = std::make_unique<CoupledBackend>(std::move(subproblems), device, tuning, exchange);
  return *backend_;
}

void Worker::start(std::span<const Message> messages) {
  for (const Message& message : messages) {
    world_.start_receiving(message.rank, message.received_tag, message.received, message.received_bytes);
    world_.start_sending(message.rank, message.sent_tag, message.sent, message.sent_bytes);
  }
  ++trades_;
}

Reply Worker::answer(const Request& request) {
  trades_ = 0;
  Reply result = reply_to([&](Reply& reply) {
    if (backend_) carry_out(request, reply);
  });
  if (const auto* batch = std::get_if<Batch>(&request); batch != nullptr && !result.error.empty())
    send_remaining_traces(*batch);
  return result;
}

void Worker::carry_out(const Request& request, Reply& reply) {
  const auto keep = [&](Gathered part) { reply.values.push_back(std::move(part)); };
  if (const auto* loads = std::get_if<Loads>(&request)) {
    backend_->set_loads(*loads);
  } else if (const auto* probes = std::get_if<Probes>(&request)) {
    backend_->set_probes(*probes);
  } else if (const auto* upload = std::get_if<Upload>(&request)) {
    backend_->upload(upload->array, upload->state, upload->first, upload->values);
  } else if (const auto* piece = std::get_if<Download>(&request)) {
    backend_->gather(piece->array, piece->state, piece->first, piece->count, keep);
  } else if (const auto* field = std::get_if<DownloadField>(&request)) {
    backend_->gather_field(field->state, field->field, keep);
  } else {
    const auto& batch = std::get<Batch>(request);
    backend_->begin(batch.signals, batch.records);
    for (const Command& command : batch.commands) backend_->enqueue(command);
    reply.records = backend_->collect_parts();
  }
}

/// The neighbours wait for them, though no result will count.
void Worker::send_remaining_traces(const Batch& batch) {
  finish();
  std::size_t due = 0;
  for (const Command& command : batch.commands) {
    std::vector<Message> messages = backend_->messages_of(command);
    if (messages.empty() || ++due <= trades_) continue;
    std::deque<std::string> zeros;
    for (Message& message : messages) {
      message.sent = zeros.emplace_back(message.sent_bytes, '\0').data();
      message.received = zeros.emplace_back(message.received_bytes, '\0').data();
    }
    start(messages);
    finish();
  }
}

int serve(World& world, const std::function<void()>& work_alone) try {
  std::unique_ptr<Device> device;
  Worker worker(world);
  for (std::string bytes;;) {
    world.broadcast(bytes);
    const auto request = from_bytes<Request>(bytes);
    if (const auto* leave = std::get_if<Leave>(&request)) return leave->status;
    if (std::holds_alternative<WorkAlone>(request)) {
      work_alone();
      continue;
    }
    Reply reply;
    if (const auto* how = std::get_if<Prepare>(&request)) {
      auto subproblems = from_bytes<std::vector<Subproblem>>(world.receive(0));
      reply = reply_to([&](Reply& prepared) {
        if (subproblems.empty()) return;
        share_cores(world.info(), how->threads);
        Tuning tuning;
        tuning.kept_plan = how->plan;
        if (how->family >= 0) tuning.family = static_cast<cuda::Family>(how->family);
        tuning.seconds = how->tuning_seconds;
        device = open_device(how->device, tuning.inform, world.info().local_rank);
        prepared.gpu = device->uuid();
        worker.prepare(std::move(subproblems), *device, tuning);
      });
    } else {
      reply = worker.answer(request);
    }
    world.send(0, to_bytes(reply));
  }
} catch (const std::bad_alloc&) {
  world.abort("out of memory");
  return 1;
}

}  // namespace dgwave::ranks
