#include "solver/model/grid.hpp"

#include <gtest/gtest.h>

#include <random>

namespace dgwave {
namespace {

TEST(Grid, AWindowGivesTheSameValuesToTheBitAndNoneBeyondIt) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> uniform;
  Grid grid{3, {}, {1, 30, 900}, 2, std::vector<double>(27000)};
  for (int i = 0; i < 30; ++i) {
    grid.axes[0].push_back(i + 0.5 * uniform(random));
    grid.axes[1].push_back(30 - i);
    grid.axes[2].push_back(0.03 * i * i);
  }
  for (double& value : grid.values) value = uniform(random);
  for (int trial = 0; trial < 60; ++trial) {
    grid.stencil = 1 << trial % 3;
    const Point low = 10 * Point{uniform(random), uniform(random), uniform(random)} - Point{2, 2, 2};
    const Grid window = grid.window({low, low + Point{3, 3, 3}});
    EXPECT_LT(window.values.size(), grid.values.size() / 8);
    for (const Point& point : {low, low + Point{3, 3, 3}, low + 3 * uniform(random) * Point{1, 0.5, 0}})
      EXPECT_EQ(window.at(point), grid.at(point));
    EXPECT_THROW(std::ignore = window.at({25, 25, 25}), std::runtime_error);
  }
}

}  // namespace
}  // namespace dgwave
