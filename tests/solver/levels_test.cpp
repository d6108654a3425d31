// Local time stepping: its schedule and its levels without any physics, then the devices beside the
// reference.
#include <gtest/gtest.h>

#include <numeric>

#include "solver/time/clustering.hpp"
#include "tests/solver/local_sample.hpp"

namespace dgwave {
namespace {

TEST(Substeps, ACoarseStepComesBeforeItsPartsAndEndsWithTheLast) {
  const std::vector<Substep> expected{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {2, 1, 0}, {2, 2, 1},
                                      {1, 1, 0}, {2, 3, 0}, {2, 4, 0}, {2, 5, 2}};
  EXPECT_EQ(substeps_of({{1, 2, 3}}), expected);
  EXPECT_EQ(substeps_of({}), (std::vector<Substep>{{0, 0, 0}}));
}

TEST(Substeps, EveryLevelCoversTheStepOnceAndNeverRunsAheadOfACoarserOne) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    Levels levels;
    while (levels.count() <= trial % max_levels) levels.ratios.push_back(2 + static_cast<int>(random() % 3));
    std::vector<std::size_t> taken(levels.count()), returned(levels.count());
    for (const auto& [level, number, closes] : substeps_of(levels)) {
      ASSERT_EQ(number, taken[level]++);
      ASSERT_TRUE(level == 0 || number / levels.ratios[level] + 1 == taken[level - 1]);
      ASSERT_TRUE(level + 1 == levels.count() || returned[level + 1] == number);
      for (int i = 0; i < closes; ++i) ++returned[level - i];
    }
    for (int level = 0; level < levels.count(); ++level) {
      EXPECT_EQ(taken[level], levels.steps_of(level));
      EXPECT_EQ(returned[level], level == 0 ? 0 : taken[level - 1]);
    }
  }
}

/// Elements in a ring.
Problem ring_of(std::size_t elements) {
  Problem ring;
  Operator& op = ring.op;
  op.dim = 1;
  op.shapes = {CellShape::simplex};
  op.types.resize(elements);
  op.faces = 2;
  op.elements = elements;
  for (std::size_t e = 0; e < elements; ++e)
    op.links.insert(op.links.end(),
                    {link_to((e + elements - 1) % elements, 1), link_to((e + 1) % elements, 0)});
  return ring;
}

TEST(Clustering, NeighboursAreALevelApartAndOverlapsHoldNothingStiffer) {
  constexpr std::size_t elements = 600;
  const Problem ring = ring_of(elements);
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<double> needs(elements, 0.01);
    for (int dent = 0; dent < 12; ++dent) needs[random() % elements] = std::pow(0.7, random() % 12);
    needs[seed] = 1;
    const Levels levels = cluster(ring, {}, needs, {}, HUGE_VAL, 1.15).value();
    ASSERT_LE(levels.count(), max_levels);
    std::vector<double> stiffest(levels.count());
    for (std::size_t e = 0; e < elements; ++e) {
      const LevelSpan span = levels.spans[e];
      ASSERT_LE(std::abs(span.own - levels.spans[(e + 1) % elements].own), 1);
      int coarsest = span.own;
      for (int i = 0; i <= 2 * overlap_depth; ++i)
        coarsest = std::min<int>(coarsest, levels.spans[(e + elements + i - overlap_depth) % elements].own);
      ASSERT_EQ(span.coarsest, coarsest);
      for (int level = span.coarsest; level <= span.own; ++level)
        stiffest[level] = std::max(stiffest[level], needs[e]);
    }
    EXPECT_LT(stiffest.front(), 0.1) << seed;
    EXPECT_TRUE(std::is_sorted(stiffest.begin(), stiffest.end()));
  }
}

TEST(Clustering, LevelsMergeAsLaunchesGrowDear) {
  std::vector<double> needs(2000);
  for (std::size_t e = 0; e < needs.size(); ++e)
    needs[e] = std::max(1.0 / 64, std::exp2(-std::abs(static_cast<double>(e) - 1000) / 20));
  const auto count = [&](double launch, double longest) {
    return cluster(ring_of(needs.size()), {}, needs, {{}, launch}, longest, 1.15).value_or(Levels{}).count();
  };
  EXPECT_EQ(count(0, HUGE_VAL), max_levels);
  EXPECT_EQ(count(3000, HUGE_VAL), 2);
  EXPECT_EQ(count(20000, HUGE_VAL), 1);
  EXPECT_EQ(count(0, 2), 2);
  EXPECT_FALSE(cluster(ring_of(50), {}, std::vector<double>(50, 1), {}, HUGE_VAL, 1e-3));
}

TEST(Clustering, RatiosKeepEveryLevelWithinItsLimit) {
  Levels levels{{1, 2, 2}};
  EXPECT_DOUBLE_EQ(fit_ratios(levels, {10, 3.2, 1}, {1e6, 1, 1}), 10);
  EXPECT_EQ(levels.ratios, (std::vector{1, 4, 3}));
  EXPECT_DOUBLE_EQ(fit_ratios(levels, {10, 3.2, 1}, {1, 1, 1e6}), 9);
  EXPECT_EQ(levels.ratios, (std::vector{1, 3, 3}));
}

void expect_levels_as_the_reference(const std::string& choice) {
  const auto device = open_device(choice, {});
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const double tolerance = precision == Precision::f64 ? 1e-12 : 1e-5;
    EXPECT_LE(local_difference(make_shape(Equation::acoustics, 3, 1, precision), true, 1, *device),
              tolerance);
    EXPECT_LE(local_difference(make_shape(Equation::maxwell_te, 2, 2, precision), false, 2, *device),
              tolerance);
    EXPECT_LE(local_difference(make_shape(Equation::acoustics, 3, 1, precision), true, 2, *device),
              tolerance);
    EXPECT_LE(local_difference(make_shape(Equation::maxwell_te, 2, 2, precision), false, 1, *device),
              tolerance);
    EXPECT_LE(
        local_difference(make_shape(Equation::acoustics, 3, 2, precision, CellShape::hex), true, 1, *device),
        tolerance);
    EXPECT_LE(local_difference(make_shape(Equation::maxwell_te, 2, 3, precision, CellShape::hex), false, 3,
                               *device),
              tolerance);
  }
}

/// The second source lies in another level, and there is one receiver fewer.
void expect_sources_replaced(const std::string& choice) {
  const Shape shape = make_shape(Equation::acoustics, 2, 2, Precision::f64);
  LocalSample one(shape, true, 1), other(shape, true, 1);
  other.model.sources[0].emitters[0].position = other.model.receivers[2].position;
  other.model.receivers.erase(other.model.receivers.begin());
  const Simulation first = make_simulation(one.model, one.mesh),
                   second = make_simulation(other.model, other.mesh);
  Tuning untimed;
  untimed.search = false;
  const auto device = open_device(choice, {});
  const auto prepare = [&] {
    return prepare_serial(*device, first.problem(), first.time.levels, untimed).backend;
  };
  const auto used = prepare();
  const auto before = answers_of(first, *used);
  for (const StateArray& array : state_arrays()) {
    const std::vector<double> zeros(array.size(first.problem()));
    if (!zeros.empty()) used->upload(array.id, 0, 0, zeros);
  }
  const auto after = answers_of(first, *used, &second);
  EXPECT_EQ(after, answers_of(first, *prepare(), &second));
  EXPECT_NE(after.back(), before.back());
}

TEST(Levels, OnTheCpuAsOnTheReference) { expect_levels_as_the_reference("cpu"); }

TEST(Levels, SourcesAndReceiversAreReplacedWithoutANewSetUp) { expect_sources_replaced("cpu"); }

TEST(GpuLevels, AsOnTheReference) {
  const GpuInventory inventory = find_gpus();
  if (inventory.gpus.empty()) GTEST_SKIP() << "no GPU: " << inventory.absence;
  expect_levels_as_the_reference("cuda");
  expect_sources_replaced("cuda");
}

}  // namespace
}  // namespace dgwave
