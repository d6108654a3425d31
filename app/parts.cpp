#include "app/parts.hpp"

#include <malloc.h>

#include "app/case/model_reader.hpp"
#include "core/text.hpp"
#include "io/parts/part_writer.hpp"

namespace dgwave {
namespace {

struct PartCase {
  std::vector<std::uint8_t> values;  // the case's, as CBOR
  Shape shape;
  std::vector<std::string> peaks;
  PartPlan plan;
};

class CasePart final : public ranks::PartHolder {
 public:
  explicit CasePart(ranks::World& world) : world_(world) {}

  std::vector<Subproblem> assemble(std::string plan) override {
    auto given = ranks::from_bytes<PartCase>(std::exchange(plan, {}));
    NamedGrids grids;
    for (KeyedGrid& each : given.plan.grids) grids[each.key] = std::make_shared<Grid>(std::move(each.grid));
    model_ = read_scene_model(Json::from_cbor(given.values), given.shape, {.given = &grids});
    model_.peaks = given.peaks;
    mesh_ = std::move(given.plan.mesh);
    const Space& space = space_.emplace(make_space(model_, mesh_, given.plan.space));
    auto [part, subproblems] = assemble_part(space, std::move(given.plan));
    writer_.emplace(std::move(part), Writers(&world_));
    malloc_trim(0);
    return std::move(subproblems);
  }

  [[nodiscard]] const Placement& placement() const override { return writer_.value().part().placement; }

  std::string perform(const std::string& task, Backend& backend) override {
    PartAnswer answer = writer_.value().perform(ranks::from_bytes<PartTask>(task), &backend);
    return ranks::to_bytes(answer);
  }

 private:
  ranks::World& world_;
  Model model_;
  Mesh mesh_;
  std::optional<Space> space_;
  std::optional<PartWriter> writer_;
};

class OnePart final : public Parts {
 public:
  OnePart(const Simulation& simulation, Backend& backend) : simulation_(simulation), backend_(&backend) {}

  [[nodiscard]] bool are_several() const override { return false; }
  std::vector<PartAnswer> perform(PartTask task) override {
    if (!writer_) writer_.emplace(whole_as_part(simulation_), Writers());
    std::vector<PartAnswer> answers;
    answers.push_back(writer_->perform(task, backend_));
    return answers;
  }

 private:
  const Simulation& simulation_;
  Backend* backend_;
  std::optional<PartWriter> writer_;
};

class PartsOnRanks final : public Parts {
 public:
  explicit PartsOnRanks(ranks::RootBackend& root) : root_(root) {}

  [[nodiscard]] bool are_several() const override { return true; }
  std::vector<PartAnswer> perform(PartTask task) override {
    std::vector<PartAnswer> answers;
    for (const std::string& bytes : root_.perform(ranks::to_bytes(task)))
      answers.push_back(ranks::from_bytes<PartAnswer>(bytes));
    return answers;
  }

 private:
  ranks::RootBackend& root_;
};

/// Gives the bytes of the largest halo.
std::size_t assemble_on_ranks(Setup& setup, ranks::RootBackend& root, int ranks, int threads) {
  Simulation& simulation = setup.simulation;
  Json values = setup.resolved.values();
  for (const char* key : {"sources", "receivers", "shots"}) values.erase(key);
  if (setup.model.shots.empty()) keep_only_layout(simulation.assembly);  // each shot's loads need the rest
  malloc_trim(0);
  std::optional<Division> division(std::in_place, simulation, ranks);
  const std::size_t halo_bytes = division->halo_bytes();
  const std::vector<std::size_t> sizes = root.assemble(threads, [&](int rank) {
    PartCase part{Json::to_cbor(values), setup.resolved.shape(setup.mesh.dim), setup.model.peaks,
                  division->plan_of(rank)};
    if (rank == 0) {
      division.reset();
      malloc_trim(0);
    }
    return ranks::to_bytes(part);
  });
  for (const StateArray& array : state_arrays()) {
    if (sizes[array.number()] != array.size(simulation.problem()))
      fail("the ranks disagree on the size of the {}. Check that all see the same input files", array.name);
  }
  return halo_bytes;
}

}  // namespace

std::unique_ptr<ranks::PartHolder> make_part_holder(ranks::World& world) {
  return std::make_unique<CasePart>(world);
}

std::unique_ptr<PreparedParts> prepare_parts(Setup& setup, const Device& device, const Tuning& tuning,
                                             const DeviceArguments& arguments, ranks::World* world) {
  Simulation& simulation = setup.simulation;
  auto all = std::make_unique<PreparedParts>();
  if (world == nullptr) {
    setup.require_memory(device);
    add_block_data(simulation.space, simulation.assembly);
    all->prepared = prepare_serial(device, simulation.problem(), simulation.time.levels, tuning);
    all->parts = std::make_unique<OnePart>(simulation, *all->prepared.backend);
    return all;
  }
  if (!device.own_memory()) setup.require_memory_on_cpus(world->info().ranks, world->info().local_ranks);
  all->holder = make_part_holder(*world);
  auto root = std::make_unique<ranks::RootBackend>(*world, *all->holder);
  const std::size_t halo_bytes = assemble_on_ranks(setup, *root, world->info().ranks, arguments.threads);
  // A rank that finds no GPU must say so, not hold back all the others on its CPU.
  const std::string choice = lower_case(arguments.device) != "auto" ? arguments.device
                             : device.own_memory()                  ? "cuda"
                                                                    : "cpu";
  const CoupledBackend& own = root->prepare(device, tuning, choice);
  Facts plan = own.plan();
  plan["halo_bytes"] = static_cast<long>(halo_bytes);
  if (device.own_memory()) plan["halo_memory"] = world->takes_gpu_memory() ? "device" : "pinned";
  all->parts = std::make_unique<PartsOnRanks>(*root);
  all->prepared = {std::move(root), plan, own.tuning_seconds()};
  return all;
}

}  // namespace dgwave
