#include "solver/time/runge_kutta.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <numeric>

namespace dgwave {
namespace {

class Polynomials : public testing::TestWithParam<Polynomial> {
 protected:
  const RungeKutta scheme{GetParam()};
  const double share = GetParam() == Polynomial::accurate ? RungeKutta::accurate_share : 1;
};
INSTANTIATE_TEST_SUITE_P(RungeKutta, Polynomials,
                         testing::Values(Polynomial::longest, Polynomial::accurate, Polynomial::hex));

TEST_P(Polynomials, AreStableAlongTheRealAxis) {
  for (int i = 0; i <= 1000; ++i)
    ASSERT_LE(std::abs(scheme.amplification(-share * RungeKutta::real_radius * i / 1000)), 1) << i;
}

TEST_P(Polynomials, AreOfFourthOrder) {
  const auto error = [&](double z) { return std::abs(scheme.amplification(z) - std::exp(z)); };
  EXPECT_NEAR(std::log2(error(0.04) / error(0.02)), 5, 0.05);
}

TEST_P(Polynomials, AreStableOnTheOutlineOfAllSpectra) {
  const std::vector<std::complex<double>> outline{{0, 0},       {0, 0.29},   {-0.1, 0.44}, {-0.3, 0.57},
                                                  {-0.55, 0.6}, {-0.8, 0.5}, {-1, 0.22},   {-1.02, 0}};
  for (std::size_t side = 1; side < outline.size(); ++side) {
    for (int i = 0; i <= 1000; ++i) {
      const std::complex<double> z = outline[side - 1] + i / 1000.0 * (outline[side] - outline[side - 1]);
      ASSERT_LE(std::abs(scheme.amplification(share * RungeKutta::safe_radius * z)), 1 + 1e-15) << z;
    }
  }
}

TEST_P(Polynomials, HaveStagesThatCombineToAnyShorterStep) {
  for (std::complex<double> z : {std::complex(0.0, 0.3), {-16.0, 0.0}, {-7.0, 7.5}}) {
    z *= share;
    std::array<std::complex<double>, 2> states{1};
    std::vector<std::complex<double>> inputs;
    for (const Stage& stage : scheme.stages_of(0, 0, 1, 1, 0, 0)) {
      inputs.push_back(states[stage.input]);
      states[stage.output] = states[stage.base] + stage.coefficient * z * states[stage.input];
    }
    inputs.push_back(states[0]);
    for (const double part : {0.05, 0.5, 0.95}) {
      const auto weights = scheme.shorter_step(part);
      const auto found =
          std::inner_product(weights.begin(), weights.end(), inputs.begin(), std::complex(0.0));
      EXPECT_LT(std::abs(found - scheme.amplification(part * z)), 1e-13) << z << part;
    }
  }
}

TEST(RungeKutta, TheAccuratePolynomialIsStableWhereverTheStepWasMeasuredToBe) {
  const RungeKutta longest(Polynomial::longest), accurate(Polynomial::accurate);
  for (int degrees = 90; degrees <= 180; ++degrees) {
    const std::complex<double> stride = std::polar(0.05, degrees * std::numbers::pi / 180);
    for (auto z = stride; std::abs(longest.amplification(z)) <= 1 + 1e-15; z += stride)
      ASSERT_LE(std::abs(accurate.amplification(RungeKutta::accurate_share * z)), 1 + 1e-15) << z;
  }
}

TEST(RungeKutta, TheAccuratePolynomialErrsLessThanCarpenterAndKennedys) {
  // Over the same time, where the longest step is 1.3 times theirs for each of their 5 stages.
  constexpr double their_step = 5 / (1.3 * stage_count(Polynomial::longest));
  for (const double turn : {0.1, 0.4, 1.0}) {
    const std::complex<double> z(0, their_step * turn), own(0, RungeKutta::accurate_share * turn);
    const auto theirs = 1.0 + z * (1.0 + z * (1 / 2.0 + z * (1 / 6.0 + z * (1 / 24.0 + z / 200.0))));
    EXPECT_LT(std::abs(RungeKutta(Polynomial::accurate).amplification(own) - std::exp(own)) / own.imag(),
              std::abs(theirs - std::exp(z)) / z.imag())
        << turn;
  }
}

}  // namespace
}  // namespace dgwave
