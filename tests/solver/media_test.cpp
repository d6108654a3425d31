// Seeded properties of the fits of losses, and of averages over layers.
#include <gtest/gtest.h>

#include <random>

#include "solver/losses/material_fit.hpp"
#include "solver/model/lamination.hpp"

namespace dgwave {
namespace {

TEST(MaterialFit, MeetsRandomLawsAndGivesNoEnergy) {
  std::mt19937 random(3);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution()(random));
  };
  for (int trial = 0; trial < 12; ++trial) {
    const double top = between(1e-2, 1e9), size = between(1e-4, 0.02);
    const FitGoal goal{{top / between(2, 50), top}, {}};
    Medium medium{1, {1}};
    medium.loss = trial % 2 == 0 ? Loss{Loss::Law::constant_q, top / 2, {size, size}}
                                 : Loss{Loss::Law::power, top / 2, {size, between(0.5, 1.7)}};
    const MaterialFit fit = fit_material({medium}, goal, 1000 * top, false);
    const Relaxation relaxation = relaxation_of(fit, medium, goal);
    EXPECT_LE(relaxation[0].poles(), 8) << trial;
    for (const double omega : goal.band.omegas(101)) {
      const Complex found = std::sqrt(relaxation[0].at({0, omega})),
                    wanted = std::sqrt(medium.compliance(0, omega));
      EXPECT_NEAR(found.imag() / wanted.imag(), 1, 0.01) << trial;
      EXPECT_NEAR(found.real() / wanted.real(), 1, 1e-4) << trial;
    }
    for (const double omega : LossBand{1e-6 * top, 1e6 * top}.omegas(200))
      EXPECT_LE(relaxation[0].at({0, omega}).imag(), 0) << trial;
  }
}

MediumResponse mean_of(Equation equation, int dim, const Point& normal, const Medium& one,
                       const Medium& other) {
  const Lamination lamination(equation, dim, normal);
  return Anisotropy(equation, dim)
      .response_of(
          lamination.medium_of(0.5 * (lamination.numbers_of(one) + lamination.numbers_of(other)), one));
}

TEST(Lamination, GivesBackussStiffness) {
  // Lame's constants are 2 and 1, and 3 and 12.
  const MediumResponse mean = mean_of(Equation::elastic, 3, {0, 0, 1}, {1, {2, 1}}, {3, {3, 2}});
  const auto c = [&](int i, int j) { return mean.matrix[symmetric_place(6, i - 1, j - 1)]; };
  const double c33 = 2 / (1.0 / 4 + 1.0 / 27), ratio = (2.0 / 4 + 3.0 / 27) / 2;
  EXPECT_NEAR(1 / mean.scalar, 2, 1e-12);
  EXPECT_NEAR(c(3, 3), c33, 1e-12);
  EXPECT_NEAR(c(1, 3), ratio * c33, 1e-12);
  EXPECT_NEAR(c(1, 1), (4 * 3.0 / 4 + 4 * 12 * 15.0 / 27) / 2 + ratio * ratio * c33, 1e-12);
  // The stresses go xx, yy, zz, xy, and then the two across the layers.
  EXPECT_NEAR(c(4, 4), 6.5, 1e-12);
  EXPECT_NEAR(c(6, 6), 2 / (1 + 1.0 / 12), 1e-12);
}

TEST(Lamination, LeavesAUniformMediumAsItIsForAnyNormal) {
  std::mt19937 random(5);
  std::normal_distribution normal;
  for (const int dim : {2, 3}) {
    for (const Equation equation : equations_in(dim)) {
      const Point way{normal(random), normal(random), dim == 3 ? normal(random) : 0};
      const Medium medium{2, equation == Equation::elastic ? std::vector{3.0, 1.1} : std::vector{3.0}};
      const MediumResponse found = mean_of(equation, dim, 1 / norm(way) * way, medium, medium),
                           given = Anisotropy(equation, dim).response_of(medium);
      EXPECT_NEAR(found.scalar, given.scalar, 1e-12);
      for (std::size_t i = 0; i < given.matrix.size(); ++i)
        EXPECT_NEAR(found.matrix[i], given.matrix[i], 1e-12);
    }
  }
}

}  // namespace
}  // namespace dgwave
