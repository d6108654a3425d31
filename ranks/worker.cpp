#include "ranks/worker.hpp"

#include <algorithm>
#include <deque>
#include <thread>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/stop.hpp"
#include "kernels/cpu/cpu.hpp"

namespace dgwave::ranks {
Reply reply_to(const std::function<void(Reply&)>& work) {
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

void share_cores(const RankInfo& info, int threads) {
  if (threads == 0 && environment_variable("OMP_NUM_THREADS").empty()) {
    threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / info.local_ranks, 1,
                         cpu::threads());
  }
  if (threads > 0) cpu::set_threads(threads);
}

Reply Worker::assemble(std::string plan) {
  return reply_to([&](Reply& reply) {
    subproblems_ = holder_.assemble(std::move(plan));
    for (const std::vector<Segment>& segments : holder_.placement().segments) {
      reply.sizes.push_back(0);
      for (const Segment& segment : segments) reply.sizes.back() += segment.count;
    }
  });
}

const CoupledBackend& Worker::prepare(const Device& device, const Tuning& tuning) {
  double bytes = 0;
  for (const Subproblem& each : subproblems_) bytes += backend_bytes(each.problem, {});
  require_device_memory(device, bytes);
  backend_ = std::make_unique<CoupledBackend>(std::move(subproblems_), device, tuning, &exchange_);
  return *backend_;
}

Reply Worker::answer(const Request& request) {
  exchange_.trades = 0;
  Reply result = reply_to([&](Reply& reply) { carry_out(request, reply); });
  if (const auto* batch = std::get_if<Batch>(&request); batch != nullptr && !result.error.empty())
    send_remaining_traces(*batch);
  return result;
}

void Worker::carry_out(const Request& request, Reply& reply) {
  const Placement& part = holder_.placement();
  if (const auto* loads = std::get_if<Loads>(&request)) {
    backend_->set_loads(part.loads_of(*loads));
  } else if (const auto* probes = std::get_if<Probes>(&request)) {
    whole_probes_ = probes->size();
    backend_->set_probes(part.probes_of(*probes, probes_));
  } else if (const auto* upload = std::get_if<Upload>(&request)) {
    part.upload(*backend_, upload->array, upload->state, upload->first, upload->values);
  } else if (const auto* piece = std::get_if<Download>(&request)) {
    reply.values = part.download(*backend_, piece->array, piece->state, piece->first, piece->count);
  } else if (const auto* clear = std::get_if<Clear>(&request)) {
    backend_->clear(clear->array, clear->state);
  } else if (const auto* task = std::get_if<Task>(&request)) {
    world_.together([&] { reply.answer = holder_.perform(task->bytes, *backend_); });
  } else {
    const auto& batch = std::get<Batch>(request);
    backend_->begin(batch.signals, batch.records);
    for (const Command& command : batch.commands) backend_->enqueue(command);
    reply.records = backend_->collect_parts();
    for (PartialRecords& records : reply.records) {
      for (std::uint32_t& probe : records.probes) probe = probes_[probe];
      records.whole_probes = whole_probes_;
    }
  }
}

/// The neighbours wait for them, though no result will count.
void Worker::send_remaining_traces(const Batch& batch) {
  const Exchange::Hook nothing = [](std::size_t /*message*/) {};
  exchange_.finish(nothing);
  std::size_t due = 0;
  for (const Command& command : batch.commands) {
    std::vector<Message> messages = backend_->messages_of(command);
    if (messages.empty() || ++due <= exchange_.trades) continue;
    std::deque<std::string> zeros;
    for (Message& message : messages) {
      message.sent = zeros.emplace_back(message.sent_bytes, '\0').data();
      message.received = zeros.emplace_back(message.received_bytes, '\0').data();
    }
    exchange_.start(messages, nothing);
    exchange_.finish(nothing);
  }
}

int serve(World& world, PartHolder& holder, const std::function<void()>& work_alone) try {
  std::unique_ptr<Device> device;
  Worker worker(world, holder);
  for (std::string bytes;;) {
    world.broadcast(bytes);
    const auto request = from_bytes<Request>(bytes);
    if (const auto* leave = std::get_if<Leave>(&request)) return leave->status;
    if (std::holds_alternative<WorkAlone>(request)) {
      work_alone();
      continue;
    }
    Reply reply;
    if (const auto* plan = std::get_if<PlanParts>(&request)) {
      share_cores(world.info(), plan->threads);
      reply = reply_to([&](Reply& /*nothing*/) { world.together([&] { holder.plan(plan->bytes); }); });
    } else if (const auto* assembly = std::get_if<Assemble>(&request)) {
      share_cores(world.info(), assembly->threads);
      reply = worker.assemble(world.receive(0));
    } else if (const auto* how = std::get_if<Prepare>(&request)) {
      reply = reply_to([&](Reply& prepared) {
        Tuning tuning;
        tuning.kept_plan = how->plan;
        if (how->family >= 0) tuning.family = static_cast<cuda::Family>(how->family);
        tuning.seconds = how->tuning_seconds;
        device = open_device(how->device, tuning.inform, world.info().local_rank);
        prepared.gpu = device->uuid();
        worker.prepare(*device, tuning);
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
