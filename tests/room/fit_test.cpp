#include <gtest/gtest.h>

#include <numbers>

#include "fitting/passive_fit.hpp"
#include "tests/room/random_surface.hpp"

namespace dgwave::room {
namespace {

TEST(Absorption, ParisFormulaIsTheMeanOverAngles) {
  for (const Complex admittance : {Complex(0.01), Complex(0.638), Complex(0.2, 0.5), Complex(3, -2)}) {
    constexpr int parts = 20000;
    double mean = 0;
    for (int i = 0; i < parts; ++i) {
      const double cosine = (i + 0.5) / parts;
      mean += (1 - std::norm((cosine - admittance) / (cosine + admittance))) * 2 * cosine / parts;
    }
    EXPECT_NEAR(diffuse_absorption(admittance), mean, 1e-7);
  }
  EXPECT_NEAR(diffuse_absorption(0.638), most_absorption, 5e-4);
}

TEST(LeastSquares, StopsAtItsLimits) {
  const Rows towards_3_4{{1, 0, 3}, {0, 1, 4}};
  const Vector on_an_edge = least_squares(towards_3_4, {{1, 1, 5}, {1, 0, 9}});
  EXPECT_NEAR(on_an_edge[0], 2, 1e-12);
  EXPECT_NEAR(on_an_edge[1], 3, 1e-12);
  const Vector in_a_corner = least_squares(towards_3_4, {{1, 1, 5}, {1, 0, 1}, {0, 2, 2}});
  EXPECT_NEAR(in_a_corner[0], 1, 1e-12);
  EXPECT_NEAR(in_a_corner[1], 1, 1e-12);
}

/// The peak is a millionth of its frequency wide, and passes 1 by a ten-thousandth.
TEST(Passivity, FindsWhatNoSamplingWould) {
  const auto peaking_at = [](double height) {
    return Rational{0.5, {{{-1e-6, 7.3, -7.3, -1e-6}, {1e-6, 0}, {2 * (height - 0.5), 0}}}};
  };
  const std::vector<double> above = where_above(peaking_at(1.0001), 1);
  ASSERT_FALSE(above.empty());
  EXPECT_NEAR(above.front(), 7.3, 1e-6);
  EXPECT_TRUE(where_above(peaking_at(0.9999), 1).empty());
}

TEST(PassiveFit, IsPassiveStableAndSlowEnoughForAnySurface) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Fluid air{1.2, 343};
    const Surface surface = random_surface(random, 500, air);
    const double fastest = 2 * std::numbers::pi * 500 * (1 + seed % 3);
    const Rational fit = Target(surface, air).fit(500, fastest);
    for (const Complex& pole : fit.pairs.empty() ? std::vector<Complex>() : eigenvalues(fit.fed_back(0))) {
      EXPECT_LT(pole.real(), 0) << seed;
      EXPECT_LE(std::abs(pole), fastest * (1 + 1e-9)) << seed;
    }
    for (int i = -6000; i <= 4000; ++i)
      ASSERT_LE(std::abs(fit.at({0, fastest * std::pow(10, i / 1000.0)})), 1 - passive_margin) << seed;
  }
}

TEST(PassiveFit, RecoversASpringAndMassWithTwoPoles) {
  const auto impedance = [](double frequency) { return Complex(300, 1.3 * frequency - 1.2e5 / frequency); };
  ImpedanceTable table;
  for (int row = 1; row <= 40; ++row) table[30.0 * row] = impedance(30.0 * row);
  const Surface surface = table;
  const Rational fit = Target(surface, {1.2, 343}).fit(1000, 2e4);
  EXPECT_EQ(fit.pairs.size(), 1);
  for (const double between_rows : {7.0, 47.0, 311.0, 997.0}) {
    const Complex expected = -cayley(impedance(between_rows) / (1.2 * 343));
    EXPECT_LT(std::abs(fit.at({0, 2 * std::numbers::pi * between_rows}) - expected), 2e-4);
  }
}

}  // namespace
}  // namespace dgwave::room
