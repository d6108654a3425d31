#include <gtest/gtest.h>

#include <numbers>

#include "solver/pml/profile.hpp"

namespace dgwave {
namespace {

/// What `scripts/guides.py` finds for a layer of leak 0.17, whose onset is then 0.23.
TEST(GuideGrowth, ItsDampingOutweighsTheComputedSpectraAndSparesWeakSlabs) {
  const GuideGrowth guide{0.509, 0.227};
  EXPECT_EQ(guide.damping(3, 10), 0);
  for (const auto& [own, growth] : {std::pair(12.0, 0.021), {25, 0.09}, {50, 0.417}}) {
    EXPECT_GT(guide.damping(own, 10), growth);
    EXPECT_LE(guide.damping(own, 10), guide.rate);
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
