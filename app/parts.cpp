#include "app/parts.hpp"

#include <malloc.h>

#include "app/case/model_reader.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "kernels/cpu/cpu.hpp"

namespace dgwave {
namespace {

struct PartCase {
  std::vector<std::uint8_t> values;  // the case's, as CBOR
  Shape shape;
  std::vector<std::string> peaks;
  PartPlan plan;
};

/// Without a plan.
PartCase case_of_parts(const Setup& setup) {
  Json values = setup.resolved.values();
  for (const char* key : {"sources", "receivers", "shots"}) values.erase(key);
  return {Json::to_cbor(values), setup.resolved.shape(setup.mesh.dim), setup.model.peaks, {}};
}

class CasePart final : public ranks::PartHolder {
 public:
  explicit CasePart(World& world) : world_(world) {}

  void plan(const std::string& bytes) override {
    const auto request = from_bytes<JointRequest>(bytes);
    const Case the_case(request.equation, Json::from_cbor(request.values));
    std::optional<Checkpoint> checkpoint;
    if (!request.checkpoint_directory.empty())
      checkpoint = read_checkpoint(request.checkpoint_directory, CheckpointScope::heading);
    try {
      JointPlan joint = plan_jointly(world_, the_case, request, checkpoint ? &*checkpoint : nullptr);
      keep(*joint.setup, joint);
    } catch (const NeedsWholeMesh&) {
      planned_.reset();  // the root will send a plan
    }
    malloc_trim(0);
  }

  void keep(const Setup& setup, JointPlan& joint) {
    planned_ = case_of_parts(setup);
    planned_->plan = std::move(joint.part);
    records_ = std::move(joint.records);
  }

  std::vector<Subproblem> assemble(std::string plan) override {
    PartCase given = planned_ ? std::move(*planned_) : from_bytes<PartCase>(std::exchange(plan, {}));
    NamedGrids grids;
    for (KeyedGrid& each : given.plan.grids) grids[each.key] = std::make_shared<Grid>(std::move(each.grid));
    model_ = read_scene_model(Json::from_cbor(given.values), given.shape, {.given = &grids});
    model_.peaks = given.peaks;
    mesh_ = std::move(given.plan.mesh);
    const Space& space = space_.emplace(make_space(model_, mesh_, given.plan.space));
    auto [part, subproblems] = assemble_part(space, std::move(given.plan));
    writer_.emplace(std::move(part), Writers(&world_), std::move(records_));
    malloc_trim(0);
    return std::move(subproblems);
  }

  [[nodiscard]] const Placement& placement() const override { return writer_.value().part().placement; }

  std::string perform(const std::string& task, Backend& backend) override {
    PartAnswer answer = writer_.value().perform(from_bytes<PartTask>(task), &backend);
    return to_bytes(answer);
  }

 private:
  World& world_;
  std::optional<PartCase> planned_;
  MeshRecords records_;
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
    return transformed(root_.perform(to_bytes(task)), &from_bytes<PartAnswer>);
  }

 private:
  ranks::RootBackend& root_;
};

/// Gives the size of each array over all ranks.
std::vector<std::size_t> send_plans(Setup& setup, ranks::RootBackend& root, int ranks, int threads,
                                    std::size_t& halo_bytes) {
  Simulation& simulation = setup.simulation;
  if (setup.model.shots.empty()) keep_only_layout(simulation.assembly);  // each shot's loads need the rest
  malloc_trim(0);
  std::optional<Division> division(std::in_place, simulation, ranks);
  halo_bytes = division->halo_bytes();
  const PartCase common = case_of_parts(setup);
  return root.assemble(threads, [&](int rank) {
    PartCase part{common.values, common.shape, common.peaks, division->plan_of(rank)};
    if (rank == 0) {
      division.reset();
      malloc_trim(0);
    }
    return to_bytes(part);
  });
}

}  // namespace

std::unique_ptr<ranks::PartHolder> make_part_holder(World& world) {
  return std::make_unique<CasePart>(world);
}

JointPlan plan_with_workers(World& world, const Case& the_case, JointRequest request,
                            const Checkpoint* checkpoint, int threads) {
  const int all_threads = cpu::threads();
  ranks::share_cores(world.info(), threads);
  std::optional<JointPlan> plan;
  std::string obstacle;
  ranks::plan_together(world, {threads, to_bytes(request)}, [&] {
    try {
      plan = plan_jointly(world, the_case, request, checkpoint);
    } catch (const NeedsWholeMesh& reason) {
      obstacle = reason.what();
    }
  });
  cpu::set_threads(all_threads);
  if (!plan) throw NeedsWholeMesh(obstacle);
  return *std::move(plan);
}

std::unique_ptr<PreparedParts> prepare_parts(Setup& setup, const Device& device, const Tuning& tuning,
                                             const DeviceArguments& arguments, World* world,
                                             JointPlan* joint) {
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
  auto holder = std::make_unique<CasePart>(*world);
  if (joint != nullptr) holder->keep(setup, *joint);
  all->holder = std::move(holder);
  auto root = std::make_unique<ranks::RootBackend>(*world, *all->holder);
  std::size_t halo_bytes = joint != nullptr ? joint->halo_bytes : 0;
  const std::vector<std::size_t> sizes =
      joint != nullptr ? root->assemble(arguments.threads, [](int /*rank*/) { return std::string(); })
                       : send_plans(setup, *root, world->info().ranks, arguments.threads, halo_bytes);
  for (const StateArray& array : state_arrays()) {
    if (sizes[array.number()] != simulation.totals.values[array.number()])
      fail("the ranks disagree on the size of the {}. Check that all see the same input files", array.name);
  }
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
