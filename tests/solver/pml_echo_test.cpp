#include <gtest/gtest.h>

#include <numbers>

#include "solver/pml/guides.hpp"

namespace dgwave {
namespace {

TEST(GuideGrowth, ItsDampingOutweighsTheComputedSpectraAndSparesWeakSlabs) {
  constexpr double shift = 10;
  constexpr std::array rates{0.15, 0.3, 0.6, 1.2, 2.5, 5.0};
  // From scripts/guides.py, by the ratio of the impedances.
  const std::map<double, std::array<double, 6>> spectra{{3, {0, 0, 0, 0, 0, 0.117}},
                                                        {4, {0, 0, 0, 0, 0, 0.286}},
                                                        {6, {0, 0, 0, 0.021, 0.090, 0.417}},
                                                        {10, {0.013, 0.025, 0.051, 0.104, 0.218, 0.490}},
                                                        {30, {0.024, 0.046, 0.084, 0.148, 0.265, 0.526}}};
  for (const auto& [ratio, growth] : spectra) {
    const GuideGrowth guide = growth_in(std::atanh(1 / ratio), 1);
    for (std::size_t i = 0; i < rates.size(); ++i) {
      EXPECT_GE(guide.damping(rates[i] * shift, shift), growth[i]) << ratio << ", " << rates[i];
      EXPECT_LE(guide.damping(rates[i] * shift, shift), growth[i] + 0.22) << ratio << ", " << rates[i];
    }
    EXPECT_EQ(guide.damping(0.15 * shift, shift) == 0, growth[0] == 0) << ratio;
  }
}

/// A tone meets a layer that would be perfect without its plain damping.
TEST(EchoModel, AssuresNoLayerWhoseDampingEchoesAPercentAtAGrazingAngle) {
  constexpr double omega = 2 * std::numbers::pi;
  const std::vector<Slab> slabs(200, {0.1, 50});
  for (const double tangent : {2.0, 4.0, 8.0}) {
    PmlDemand demand{.order = 8,
                     .slowest = 1,
                     .fastest = 1,
                     .cell = 0.01,
                     .duration = 1e3,
                     .spectra = {{{1, 1}}},
                     .distance = 10,
                     .offset = 10 * tangent};
    EXPECT_LT(EchoModel(demand).excess(slabs, 10), 0.1);
    demand.guide = {0.021 * omega / (tangent * tangent), 0};
    const double cosine = 1 / std::hypot(1, tangent);
    const std::complex sine = tangent * cosine / std::complex(1.0, -demand.guide.damping(50, 10) / omega),
                       beyond = std::sqrt(1.0 - sine * sine);
    ASSERT_GT(std::abs((cosine - beyond) / (cosine + beyond)), 0.01);
    EXPECT_GT(EchoModel(demand).excess(slabs, 10), assured_excess) << tangent;
  }
}

}  // namespace
}  // namespace dgwave
