#include "kernels/subproblems/coupled.hpp"

#include <sstream>

#include "kernels/subproblems/decomposition.hpp"

namespace dgwave {
namespace {

/// Between the coarsest level's steps, all that hold an element have the same values of it.
class LevelledBackend final : public Backend {
 public:
  LevelledBackend(std::size_t probes, std::vector<Subproblem> levels,
                  std::vector<std::unique_ptr<Backend>> backends)
      : probes_(probes), levels_(std::move(levels)), backends_(std::move(backends)) {}

  void upload(int state, std::size_t first, std::span<const double> values) override {
    for_each(
        [&](const Subproblem& level, Backend& own) { level.placement.upload(own, state, first, values); });
  }

  void download(int state, std::size_t first, std::span<double> values) override {
    for_each([&](const Subproblem& level, Backend& own) {
      const std::size_t count = values.size() / level.problem.op.element_values();
      level.placement.place_piece(level.placement.download(own, state, first, count), first, values);
    });
  }

  void download_field(int state, int field, std::span<double> values) override {
    for_each([&](const Subproblem& level, Backend& own) {
      std::vector<double> part(level.problem.op.nodes());
      own.download_field(state, field, part);
      level.placement.place_field(part, values);
    });
  }

  void upload_store(Store store, int state, std::span<const double> values) override {
    for_each([&](const Subproblem& level, Backend& own) {
      own.upload_store(store, state, level.placement.pick_store(store, values));
    });
  }

  void download_store(Store store, int state, std::span<double> values) override {
    for_each([&](const Subproblem& level, Backend& own) {
      std::vector<double> part(level.problem.store_values(store));
      own.download_store(store, state, part);
      level.placement.place_store(store, part, values);
    });
  }

  void begin(std::span<const double> signals, std::size_t records) override {
    for_each([&](const Subproblem& /*level*/, Backend& own) { own.begin(signals, records); });
  }
  void apply(const Stage& stage) override {
    if (backends_[stage.level]) backends_[stage.level]->apply(stage);
  }
  void transfer(const LevelTransfer& transfer) override {
    if (backends_[transfer.level]) backends_[transfer.level]->transfer(transfer);
  }
  void hand_back(int level, int state) override {
    if (backends_[level]) backends_[level]->hand_back(level, state);
  }
  void record_probes(int state) override {
    for_each([&](const Subproblem& /*level*/, Backend& own) { own.record_probes(state); });
  }
  void record_energy(int state) override {
    for_each([&](const Subproblem& /*level*/, Backend& own) { own.record_energy(state); });
  }
  void record_load_power(int state, std::size_t signal_row) override {
    for_each([&](const Subproblem& /*level*/, Backend& own) { own.record_load_power(state, signal_row); });
  }
  void monitor(int state, std::size_t phases) override {
    for_each([&](const Subproblem& /*level*/, Backend& own) { own.monitor(state, phases); });
  }

  Records collect() override {
    Records records;
    for_each([&](const Subproblem& level, Backend& own) {
      level.placement.add_records(own.collect(), probes_, records);
    });
    return records;
  }

 private:
  template <class Work>
  void for_each(const Work& work) {
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (backends_[level]) work(levels_[level], *backends_[level]);
    }
  }

  std::size_t probes_;
  std::vector<Subproblem> levels_;
  std::vector<std::unique_ptr<Backend>> backends_;  // none for a level without elements
};

}  // namespace

Prepared prepare_levels(const Device& device, const Problem& problem, const Tuning& tuning,
                        std::span<Exchange* const> exchanges) {
  if (!problem.levels.is_local()) {
    Prepared prepared = device.prepare(problem, tuning);
    if (!exchanges.empty()) prepared.backend->connect(*exchanges[0]);
    return prepared;
  }
  // Large and small levels want different plans. Their descriptions are kept in one text.
  constexpr char separator = '|';
  std::istringstream kept_plans(tuning.kept_plan);
  std::string descriptions;
  std::vector<Subproblem> levels = split_levels(problem);
  std::vector<std::unique_ptr<Backend>> backends(levels.size());
  Prepared all;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    Tuning own = tuning;
    if (!std::getline(kept_plans, own.kept_plan, separator)) own.kept_plan.clear();
    if (level > 0) descriptions += separator;
    if (levels[level].placement.elements.empty()) continue;
    Prepared prepared = device.prepare(levels[level].problem, own);
    if (all.plan.empty()) all.plan = prepared.plan;
    all.tuning_seconds += prepared.tuning_seconds;
    descriptions += description_of(prepared.plan);
    backends[level] = std::move(prepared.backend);
    if (!exchanges.empty()) backends[level]->connect(*exchanges[level]);
    if (level > 0 && backends[level - 1]) backends[level]->join(*backends[level - 1]);
  }
  if (!description_of(all.plan).empty()) all.plan["description"] = descriptions;
  all.backend =
      std::make_unique<LevelledBackend>(problem.probes.size(), std::move(levels), std::move(backends));
  return all;
}

}  // namespace dgwave
