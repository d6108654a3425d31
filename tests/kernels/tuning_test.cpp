#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include "kernels/tuning/cache.hpp"
#include "kernels/tuning/cubature_planner.hpp"
#include "kernels/tuning/tuner.hpp"
#include "kernels/verify/trial.hpp"
#include "solver/element/reference_element.hpp"
#include "tests/kernels/cards.hpp"

namespace dgwave::cuda {
namespace {

bool can_launch(const Shape& shape, const Plan& plan, const DeviceDescription& device) {
  const Layout layout = layout_of(shape, plan);
  const int granules = (layout.shared_bytes + device.shared_reserved - 1) / device.shared_granularity + 1;
  const bool sizes =
      std::min({plan.elements, plan.slices, plan.face_lanes, plan.microblocks, plan.blocks}) >= 1 &&
      max_microblock % plan.elements == 0 && layout.team_threads % warp_size == 0;
  const bool covers =
      shape.channels % plan.groups == 0 && plan.slices >= plan.groups && warp_size % plan.face_lanes == 0;
  const bool fits = layout.threads <= device.threads_per_block &&
                    plan.blocks <= device.blocks_per_multiprocessor &&
                    layout.threads * plan.blocks <= device.threads_per_multiprocessor &&
                    layout.shared_bytes <= device.shared_per_block &&
                    granules * device.shared_granularity * plan.blocks <= device.shared_per_multiprocessor;
  const bool runs =
      plan.instructions <= device.capability && (plan.copies == Copies::threads || plan.instructions == 90);
  return sizes && covers && fits && runs;
}

std::vector<Candidate> survivors(const Shape& shape, const DeviceDescription& device,
                                 const StageUse& use = {}) {
  std::vector<Candidate> candidates = plan_candidates(shape, device, newest_instructions(device), use);
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.rejection.empty(); });
  for (const Candidate& candidate : candidates) {
    EXPECT_TRUE(can_launch(shape, candidate.plan, device))
        << describe(shape) << " on " << device.name << ": " << describe(candidate.plan);
  }
  return candidates;
}

TEST(Planner, CubaturePlansFitEveryCard) {
  int staged = 0;
  for (const Shape& shape : all_shapes()) {
    const PointCounts counts = element_of(shape)->cubature_matrices().counts();
    for (const DeviceDescription& device : real_cards()) {
      const Family family = has_tensor_cores(device, shape.precision) ? Family::tensor : Family::fma;
      for (int use = 0; use < 2 * cubature_kinds; ++use) {
        SCOPED_TRACE(describe(shape) + " on " + device.name + ", use " + std::to_string(use));
        const CubaturePlan plan =
            plan_cubature(shape, counts, {BlockKind(use / 2), use % 2 == 1, false}, family, device);
        const int bytes = plan.in_shared ? plan.shared_bytes(shape, counts) : 0;
        EXPECT_LE(bytes, device.shared_per_block);
        EXPECT_LE(plan.blocks * round_up(bytes + device.shared_reserved, device.shared_granularity),
                  device.shared_per_multiprocessor);
        EXPECT_LE(plan.blocks * plan.warps * warp_size, device.threads_per_multiprocessor);
        EXPECT_GE(std::min(plan.blocks, plan.fused), 1);
        EXPECT_TRUE(!plan.staged || (plan.in_shared && device.capability >= 80));
        staged += plan.staged ? 1 : 0;
      }
    }
  }
  EXPECT_GT(staged, 0);
}

TEST(Planner, EveryRealCardHasAPlanForEveryShape) {
  for (const DeviceDescription& device : real_cards()) {
    for (const Shape& shape : all_shapes()) {
      EXPECT_FALSE(survivors(shape, device).empty()) << describe(shape) << " on " << device.name;
    }
  }
}

TEST(Planner, ACardWith24BarriersHoldsOneBlockThatNamesThem) {
  int named = 0;
  for (const Shape& shape : all_shapes()) {
    if (shape.dim != 3 || shape.order != 5) continue;
    for (const Candidate& candidate : survivors(shape, real_cards().back())) {
      const Plan& plan = candidate.plan;
      if (layout_of(shape, plan).team_threads <= 32 || plan.microblocks == 1) continue;
      ++named;
      EXPECT_EQ(plan.blocks, 1) << describe(plan);
    }
  }
  EXPECT_GT(named, 0);
}

TEST(Planner, EveryRealCardHasAPlanForEveryHexahedronThatItCanHoldTwice) {
  for (const DeviceDescription& device : real_cards()) {
    for (const Shape& shape : all_shapes(CellShape::hex)) {
      if (2 * shape.nodes * shape.fields * shape.real_bytes + 1000 > device.shared_per_block) continue;
      for (const StageUse& use : {StageUse{}, every_use})
        EXPECT_FALSE(survivors(shape, device, use).empty()) << describe(shape) << " on " << device.name;
    }
  }
}

TEST(Planner, PlansForRandomDevicesCanLaunch) {
  std::mt19937 random(1);
  const auto pick = [&](const std::vector<int>& values) { return values[random() % values.size()]; };
  std::vector<Shape> shapes = all_shapes();
  std::ranges::copy(all_shapes(CellShape::hex), std::back_inserter(shapes));
  std::size_t plans = 0;
  for (int trial = 0; trial < 300; ++trial) {
    DeviceDescription device =
        card("random", pick({70, 75, 80, 86, 90, 130}), pick({256, 768, 2048, 4096}), pick({1, 8, 32}), 0);
    device.threads_per_block = pick({32, 96, 512, 1024});
    device.registers_per_multiprocessor = pick({8192, 65536, 131072});
    device.banks = pick({16, 32, 64});
    device.shared_per_multiprocessor = 1000 + static_cast<int>(random() % 400000);
    device.shared_per_block = device.shared_per_multiprocessor / pick({1, 2});
    device.shared_granularity = pick({1, 100, 128, 256, 512, 4096, 65536});
    plans += survivors(shapes[random() % shapes.size()], device).size();
  }
  EXPECT_GT(plans, 1000);
}

TEST(Planner, TheGranularityChangesHowManyMicroblocksAreResident) {
  const Shape shape = make_shape(Equation::acoustics, 3, 4, Precision::f64);
  DeviceDescription device = card("H100", 90, 2048, 32, 228);
  const Plan fine = survivors(shape, device).front().plan;
  device.shared_granularity = 128 * 1024;
  const Plan coarse = survivors(shape, device).front().plan;
  EXPECT_LT(coarse.microblocks * coarse.blocks, fine.microblocks * fine.blocks);
}

TEST(Planner, PaddingRemovesBankConflicts) {
  const DeviceDescription device = card("H100", 90, 2048, 32, 228);
  for (const Shape& shape : all_shapes()) {
    const Plan plan = survivors(shape, device).front().plan;
    if (shape.equation != Equation::acoustics || shape.dim != 3) continue;
    if (plan.elements < 8) continue;  // too few to fill the banks
    // A read of a node by 32 lanes, at 128 bytes a cycle.
    EXPECT_EQ(node_read_cycles(shape, plan, device), 32 * shape.fields * shape.real_bytes / 128)
        << describe(shape);
  }
}

class Tuner : public testing::Test {
 protected:
  std::vector<Candidate> candidates =
      survivors(make_shape(Equation::acoustics, 3, 4, Precision::f64), card("H100", 90, 2048, 32, 228));
  TuningSteps steps{[](const Plan& plan) { return describe(plan); }, [](const Plan&, const std::string&) {},
                    [](const Plan& plan, const std::string&) {
                      return (plan.slices > 1 ? 1.0 : 2.0) + (plan.prefetching ? 0.2 : 0) +
                             (plan.copies == Copies::threads ? 0 : 0.1);
                    }};
};

TEST_F(Tuner, ClimbsToTheFastestWithoutTryingAll) {
  const Tuned tuned = tune(candidates, steps, {.seconds = 1e9, .threads = 3});
  EXPECT_EQ(steps.time(tuned.plan, ""), 1.0);
  EXPECT_EQ(tuned.image, describe(tuned.plan));
  EXPECT_LT(tuned.attempts.size(), candidates.size() / 4);
}

TEST_F(Tuner, ReportsAFailingPlanAndTakesTheNext) {
  steps.verify = [](const Plan& plan, const std::string&) {
    if (plan.slices == 1) throw std::runtime_error("garbage");
  };
  const Tuned tuned = tune(candidates, steps, {});
  EXPECT_GT(tuned.plan.slices, 1);
  EXPECT_EQ(tuned.attempts.front().failure, "garbage");
}

TEST_F(Tuner, StopsAtTheFirstGoodPlanWhenOutOfTime) {
  EXPECT_EQ(tune(candidates, steps, {}).attempts.size(), 1);
}

TEST_F(Tuner, GoesOnFromWhereItsBudgetEnded) {
  const Tuned first = tune(candidates, steps, {.seconds = 1e9, .budget = 0, .threads = 3});
  EXPECT_EQ(first.attempts.size(), 1);
  EXPECT_FALSE(first.progress.is_finished);
  const CacheEntry kept{first.plan, first.image, "", first.progress};
  const Tuned second = tune(candidates, steps, {.seconds = 1e9, .earlier = &kept, .threads = 3});
  EXPECT_TRUE(second.progress.is_finished);
  EXPECT_EQ(steps.time(second.plan, ""), 1.0);
  EXPECT_EQ(std::ranges::count(second.attempts, first.plan, &Attempt::plan), 0);
}

TEST_F(Tuner, FollowsPlansWithinNoiseOfTheFastest) {
  // The fastest is two changes from the first and second, and one from the third.
  const std::map<std::array<int, 6>, double> seconds{{{0, 0, 0, 0, 0, 0}, 1.0},
                                                     {{0, 0, 0, 1, 0, 0}, 1.005},
                                                     {{0, 0, 0, 0, 2, 0}, 1.01},
                                                     {{1, 0, 0, 0, 2, 0}, 0.9}};
  steps.time = [&](const Plan& plan, const std::string&) {
    const auto found = seconds.find(std::ranges::find(candidates, plan, &Candidate::plan)->ranks);
    return found == seconds.end() ? 2 : found->second;
  };
  EXPECT_EQ(steps.time(tune(candidates, steps, {.seconds = 1e9}).plan, ""), 0.9);
}

TEST_F(Tuner, ThrowsWhenNothingCompiles) {
  steps.compile = [](const Plan&) -> std::string { throw std::runtime_error("no compiler"); };
  EXPECT_THROW(tune(candidates, steps, {}), std::runtime_error);
}

class Cache : public testing::Test {
 protected:
  TemporaryDirectory directory;
  CacheKey key{make_shape(Equation::acoustics, 3, 4, Precision::f64), real_cards()[0], "compiler", "driver",
               "large"};
  CacheEntry entry{{70, 8, 5, 1, 8, 16, true, Copies::threads, 2, 1}, std::string("a\n\0b", 4), "observers"};
};

TEST_F(Cache, KeepsAnEntryUnderItsKeyAlone) {
  store_entry(directory.path(), key, entry);
  const CacheEntry found = load_entry(directory.path(), key).value();
  EXPECT_TRUE(found.plan == entry.plan && found.stage == entry.stage && found.observers == entry.observers);
  std::vector<CacheKey> others(6, key);
  others[0].compiler += "2";
  others[1].driver += "2";
  others[2].device.name += "2";
  others[3].circumstances = "small";
  others[4].shape = make_shape(Equation::acoustics, 3, 4, Precision::f32);
  others[5].shape = make_shape(Equation::acoustics, 3, 5, Precision::f64);
  for (const CacheKey& other : others) EXPECT_FALSE(load_entry(directory.path(), other));
}

TEST_F(Cache, IgnoresAnyDamage) {
  store_entry(directory.path(), key, entry);
  const Path file = *std::filesystem::directory_iterator(directory.path());
  const std::string whole = read_file(file);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      replace_file(file, damaged);
      EXPECT_FALSE(load_entry(directory.path(), key)) << at;
    }
  }
}

TEST_F(Cache, ReadersNeverSeeAPartOfConcurrentWrites) {
  store_entry(directory.path(), key, entry);
  std::atomic<int> misses = 0;
  std::vector<std::thread> writers;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([&, letter] {
      for (int i = 0; i < 50; ++i) {
        store_entry(directory.path(), key, {entry.plan, std::string(100000, letter), ""});
        if (!load_entry(directory.path(), key)) ++misses;
      }
    });
  }
  for (std::thread& writer : writers) writer.join();
  EXPECT_EQ(misses, 0);
}

TEST_F(Cache, SaysSoWhenItCannotWrite) {
  EXPECT_THROW(store_entry("/proc/dgwave", key, entry), std::exception);
  EXPECT_FALSE(load_entry("/proc/dgwave", key));
}

}  // namespace
}  // namespace dgwave::cuda
