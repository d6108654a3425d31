#include "solver/observe/energy_bound.hpp"

#include <gtest/gtest.h>

namespace dgwave {
namespace {

TEST(EnergyBound, FollowsADecayDownSoThatLateGrowthShows) {
  const EnergyMargins margins;
  EnergyBound bound{.bound = 1};
  for (const double energy : {1.0, 0.1, 1e-4}) EXPECT_TRUE(bound.admits(energy, 0, margins));
  EXPECT_FALSE(bound.admits(2e-4, 0, margins));
}

TEST(EnergyBound, RisesWithTheWorkAndFallsWhereASourceTakesEnergyBack) {
  const EnergyMargins margins;
  EnergyBound bound;
  bound.add_work(1, 0, margins);
  EXPECT_FALSE(EnergyBound(bound).admits(1.5, 0, margins));
  EXPECT_TRUE(bound.admits(1, 0, margins));
  bound.add_work(-0.9, 0, margins);
  EXPECT_FALSE(EnergyBound(bound).admits(0.5, 0, margins));
  EXPECT_TRUE(bound.admits(0.1, 0, margins));
}

TEST(EnergyBound, CountsAKickFromRestThatDoesNoSampledWork) {
  const EnergyMargins margins;
  EnergyBound bound;
  bound.add_work(0, 2, margins);
  EXPECT_FALSE(EnergyBound(bound).admits(2.1, 0, margins));
  EXPECT_TRUE(bound.admits(2, 0, margins));
}

TEST(EnergyBound, LetsWallsGiveBackWhatTheyStored) {
  const EnergyMargins margins{.from_start = true};
  EnergyBound bound{.bound = 1};
  for (const double energy : {1.0, 0.1, 0.9}) EXPECT_TRUE(bound.admits(energy, 0, margins));
  EXPECT_FALSE(bound.admits(1.1, 0, margins));
  EXPECT_FALSE(bound.admits(NAN, 0, margins));
}

}  // namespace
}  // namespace dgwave
