#include "ranks/root.hpp"

#include "core/error.hpp"
#include "core/stop.hpp"

namespace dgwave::ranks {
namespace {

/// Sends it to all ranks, and gives it back.
Request announce(World& world, Request request) {
  std::string bytes = to_bytes(request);
  world.broadcast(bytes);
  return request;
}

/// Hears every rank, so that all are in step even if it throws. A refusal that is `of_case` is the same
/// whichever rank finds it.
void hear_all(World& world, Reply own, const std::function<void(const Reply&)>& take = {},
              bool of_case = false) {
  Reply failure;
  int failed = 0;
  for (int rank = 0; rank < world.info().ranks; ++rank) try {
      const Reply reply = rank == 0 ? std::exchange(own, {}) : from_bytes<Reply>(world.receive(rank));
      if (reply.stop) request_stop();
      if (!failure.error.empty()) continue;
      if (!reply.error.empty()) {
        failure = reply;
        failed = rank;
      } else if (take) {
        take(reply);
      }
    } catch (const std::bad_alloc&) {
      world.abort("out of memory");
    }
  if (failure.refused && of_case) throw InputError(failure.error_key, failure.error);
  if (failure.refused) refuse(failure.error_key, "on rank {}, {}", failed, failure.error);
  if (!failure.error.empty()) fail("on rank {}, {}", failed, failure.error);
}

}  // namespace

void RootBackend::ask(Request request, const ReplyTaker& take) {
  if (!batch_.commands.empty()) collect();
  hear_all(world_, own_.answer(announce(world_, std::move(request))), take);
}

std::vector<std::size_t> RootBackend::assemble(int threads,
                                               const std::function<std::string(int rank)>& plan_of) {
  announce(world_, Assemble{threads});
  std::string own;
  world_.in_step([&] {
    for (int rank = 1; rank < world_.info().ranks; ++rank) world_.send(rank, plan_of(rank));
    own = plan_of(0);
  });
  std::vector<std::size_t> sizes(state_arrays().size());
  hear_all(world_, own_.assemble(std::move(own)), [&](const Reply& reply) {
    std::ranges::transform(sizes, reply.sizes, sizes.begin(), std::plus());
  });
  return sizes;
}

const CoupledBackend& RootBackend::prepare(const Device& device, const Tuning& tuning,
                                           const std::string& choice) {
  const CoupledBackend& prepared = own_.prepare(device, tuning);
  announce(world_, Prepare{choice, description_of(prepared.plan()),
                           tuning.family ? static_cast<int>(*tuning.family) : -1, tuning.seconds});
  std::map<std::string, int> ranks_on{{device.uuid(), 1}};
  int most = 1;
  hear_all(world_, {}, [&](const Reply& reply) {
    if (!reply.gpu.empty()) most = std::max(most, ++ranks_on[reply.gpu]);
  });
  if (most > 1)
    tuning.inform(
        fmt::format("{} ranks share one GPU, which is slower than one rank alone. Under Slurm, ask for "
                    "--gpus-per-task=1.",
                    most));
  return prepared;
}

std::vector<std::string> RootBackend::perform(std::string task) {
  std::vector<std::string> answers;
  ask(Task{std::move(task)}, [&](const Reply& reply) { answers.push_back(reply.answer); });
  return answers;
}

void RootBackend::upload(ArrayId array, int state, std::size_t first, std::span<const double> values) {
  ask(Upload{array, state, first, {values.begin(), values.end()}});
}

void RootBackend::download(ArrayId array, int state, std::size_t first, std::span<double> values) {
  ask(Download{array, state, first, values.size()},
      [&](const Reply& reply) { reply.values.scatter(first, values); });
}

void RootBackend::download_field(int /*state*/, int /*field*/, std::span<double> /*values*/) {
  fail("no rank may hold a whole field");
}

void RootBackend::begin(std::span<const double> signals, std::size_t records) {
  if (!batch_.commands.empty()) collect();
  batch_ = {{signals.begin(), signals.end()}, records, {}};
}

/// Sums in the order of the ranks, so that a run repeats to the bit.
Records RootBackend::collect() {
  Records records;
  ask(std::exchange(batch_, {}), [&](const Reply& reply) {
    for (const PartialRecords& part : reply.records) part.add_to(records);
  });
  return records;
}

void plan_together(World& world, PlanParts plan, const std::function<void()>& own_share) {
  announce(world, std::move(plan));
  hear_all(world, reply_to([&](Reply& /*nothing*/) { world.together(own_share); }), {}, true);
}

void let_work_alone(World& world) { announce(world, WorkAlone{}); }

void dismiss(World& world, int status) { announce(world, Leave{status}); }

}  // namespace dgwave::ranks
