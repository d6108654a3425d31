#include "kernels/subproblems/coupled.hpp"

#include <sstream>
#include <utility>

#include "core/lists.hpp"
#include "kernels/subproblems/decomposition.hpp"

namespace dgwave {
namespace {

/// Large and small subproblems want different plans. Their descriptions are kept in one text, by level and
/// type.
constexpr char plan_separator = '|';

/// Nothing for a command that concerns all.
std::optional<int> level_of(const Command& command) {
  return std::visit(
      [](const auto& each) -> std::optional<int> {
        if constexpr (requires { each.level; }) return each.level;
        return std::nullopt;
      },
      command);
}

}  // namespace

CoupledBackend::CoupledBackend(std::vector<Subproblem> subproblems, const Device& device,
                               const Tuning& tuning, Exchange* exchange)
    : exchange_(exchange) {
  for (Subproblem& subproblem : subproblems) members_.push_back({std::move(subproblem)});
  std::istringstream kept_plans(tuning.kept_plan);
  std::vector<std::string> kept;
  for (std::string each; std::getline(kept_plans, each, plan_separator);) kept.push_back(each);
  std::string descriptions;
  std::size_t described = 0;
  for (Member& member : members_) {
    const Problem& problem = member.subproblem.problem;
    const std::size_t number = member.subproblem.level * problem.types.size() + problem.op.types.front();
    Tuning own = tuning;
    own.budget = std::max(0.0, tuning.budget - tuning_seconds_);
    own.kept_plan = number < kept.size() ? kept[number] : "";
    Prepared<SubproblemBackend> prepared = device.prepare(problem, own);
    if (plan_.empty()) plan_ = prepared.plan;
    tuning_seconds_ += prepared.tuning_seconds;
    descriptions.append(number - std::exchange(described, number), plan_separator)
        .append(description_of(prepared.plan));
    member.backend = std::move(prepared.backend);
  }
  if (!description_of(plan_).empty()) plan_["description"] = descriptions;
  for (Member& member : members_) connect(member);
}

void CoupledBackend::connect(Member& member) {
  const Problem& problem = member.subproblem.problem;
  const int level = member.subproblem.level, own_type = problem.op.types.front();
  const auto backend_of = [&](int of_level, int type) {
    const auto found = std::ranges::find_if(members_, [&](const Member& other) {
      return other.subproblem.level == of_level && other.subproblem.problem.op.types.front() == type;
    });
    return found->backend.get();
  };
  SubproblemBackend::Neighbours neighbours{.gpu_messages =
                                               exchange_ != nullptr && exchange_->takes_gpu_memory()};
  if (!problem.level_interface.lent.empty()) neighbours.coarser = backend_of(level - 1, own_type);
  for (const Interface& interface : problem.halo.interfaces) {
    if (interface.rank == Interface::same_rank) {
      neighbours.across.push_back(backend_of(level, interface.type));
      continue;
    }
    const auto trace_bytes = [&](int type) {
      return problem.types[type].shape.trace_values() * problem.shape().real_bytes;
    };
    const auto types = static_cast<int>(problem.types.size());
    member.messages.push_back(
        {interface.rank, own_type * types + interface.type, interface.type * types + own_type,
         interface.traces() * trace_bytes(interface.type), interface.ghosts * trace_bytes(own_type)});
  }
  member.backend->connect(neighbours);
}

void CoupledBackend::set_loads(const Loads& loads) {
  for (Member& member : members_) member.backend->set_loads(member.subproblem.placement.loads_of(loads));
}

void CoupledBackend::set_probes(const Probes& probes) {
  probes_ = probes.size();
  for (Member& member : members_)
    member.backend->set_probes(member.subproblem.placement.probes_of(probes, member.probes));
}

void CoupledBackend::upload(ArrayId array, int state, std::size_t first, std::span<const double> values) {
  for (Member& member : members_)
    member.subproblem.placement.upload(*member.backend, array, state, first, values);
}

void CoupledBackend::download(ArrayId array, int state, std::size_t first, std::span<double> values) {
  for (Member& member : members_)
    member.subproblem.placement.download(*member.backend, array, state, first, values.size())
        .scatter(first, values);
}

void CoupledBackend::clear(ArrayId array, int state) {
  for (Member& member : members_) member.backend->clear(array, state);
}

void CoupledBackend::download_field(int state, int field, std::span<double> values) {
  for (Member& member : members_) {
    const Subproblem& own = member.subproblem;
    own.placement.download_field(*member.backend, state, field, own.problem.shape().fields)
        .scatter(0, values);
  }
}

void CoupledBackend::begin(std::span<const double> signals, std::size_t records) {
  for (Member& member : members_) member.backend->begin(signals, records);
}

void CoupledBackend::enqueue(const Command& command) {
  if (const auto* stage = std::get_if<Stage>(&command))
    return trade_traces(stage->level, stage->input, stage);
  if (const auto* trade = std::get_if<TradeTraces>(&command))
    return trade_traces(trade->level, trade->state, nullptr);
  const std::optional<int> level = level_of(command);
  for (Member& member : members_) {
    if (!level || level == member.subproblem.level) member.backend->enqueue(command);
  }
}

std::vector<Message> CoupledBackend::messages_of(const Command& command) const {
  std::vector<Message> all;
  if (!std::holds_alternative<Stage>(command) && !std::holds_alternative<TradeTraces>(command)) return all;
  for (const Member& member : members_) {
    if (level_of(command) == member.subproblem.level)
      all.insert(all.end(), member.messages.begin(), member.messages.end());
  }
  return all;
}

void CoupledBackend::trade_traces(int level, int state, const Stage* stage) {
  using enum SubproblemBackend::Reach;
  const auto first_of = [&](int wanted) {
    return std::ranges::partition_point(members_,
                                        [&](const Member& each) { return each.subproblem.level < wanted; });
  };
  const std::span<Member> members(first_of(level), first_of(level + 1));
  const auto apply = [&](SubproblemBackend::Reach reach) {
    for (std::size_t i = 0; i < members.size() && stage != nullptr; ++i)
      members[i].backend->apply(*stage, reach, reach == all && i > 0);
  };
  for (bool beside = false; Member & member : members) {
    if (!member.subproblem.problem.halo.interfaces.empty())
      member.backend->send_traces(state, std::exchange(beside, true));
  }
  if (std::ranges::all_of(members, [](const Member& member) { return member.messages.empty(); }))
    return apply(all);

  // The interior is stepped while the traces travel.
  const bool asynchronous = members.front().backend->is_asynchronous();
  if (asynchronous) apply(interior);
  std::vector<Message> messages;
  std::vector<std::pair<SubproblemBackend*, std::size_t>> origins;
  for (Member& member : members) {
    if (member.messages.empty()) continue;
    auto [sent, received] = member.backend->messages();
    for (std::size_t number = 0; Message message : member.messages) {
      origins.emplace_back(member.backend.get(), number++);
      message.sent = std::exchange(sent, sent + message.sent_bytes);
      message.received = std::exchange(received, received + message.received_bytes);
      messages.push_back(message);
    }
  }
  exchange_->start(messages, [&](std::size_t i) { origins[i].first->await_message(origins[i].second); });
  if (!asynchronous) apply(interior);
  exchange_->finish([&](std::size_t i) { origins[i].first->take_message(origins[i].second); });
  for (Member& member : members) member.backend->receive_traces(state);
  apply(border);
}

std::vector<PartialRecords> CoupledBackend::collect_parts() {
  return transformed(members_, [&](Member& member) {
    return PartialRecords{member.backend->collect(), member.probes, probes_,
                          static_cast<std::size_t>(member.subproblem.problem.shape().fields)};
  });
}

Records CoupledBackend::collect() {
  Records records;
  for (const PartialRecords& part : collect_parts()) part.add_to(records);
  return records;
}

Prepared<Backend> prepare_serial(const Device& device, const Problem& problem, const Levels& levels,
                                 const Tuning& tuning) {
  if (!levels.is_local() && problem.types.size() == 1 && problem.mortars.empty()) {
    Prepared<SubproblemBackend> whole = device.prepare(problem, tuning);
    return {std::move(whole.backend), whole.plan, whole.tuning_seconds};
  }
  std::vector<Subproblem> subproblems = Decomposition(problem, levels).subproblems_of(0);
  auto coupled = std::make_unique<CoupledBackend>(std::move(subproblems), device, tuning);
  const CoupledBackend& made = *coupled;
  return {std::move(coupled), made.plan(), made.tuning_seconds()};
}

}  // namespace dgwave
