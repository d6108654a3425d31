#include "fitting/harmonic_inversion.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

namespace dgwave::fitting {
namespace {

Vector sum_of_harmonics(const std::vector<Harmonic>& harmonics, std::size_t count, double noise,
                        std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  Vector signal(count);
  for (double& value : signal) value = noise * uniform(random);
  for (const auto& [frequency, decay, amplitude] : harmonics) {
    const double phase = std::numbers::pi * uniform(random);
    for (std::size_t i = 0; i < count; ++i) {
      const auto t = static_cast<double>(i);
      signal[i] += amplitude * std::exp(-decay * t) * std::cos(2 * std::numbers::pi * frequency * t + phase);
    }
  }
  return signal;
}

TEST(HarmonicInversion, FindsRandomHarmonicsAndNothingElse) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> uniform;
  for (const std::size_t count : {400, 3000, 12000}) {
    for (const double noise : {0.0, 1e-5}) {
      const auto length = static_cast<double>(count);
      std::vector<Harmonic> harmonics(6);
      for (int i = 0; i < 6; ++i)
        harmonics[i] = {0.02 + 0.01 * (i + 0.7 * uniform(random)),
                        4 * std::pow(0.01, uniform(random)) / length, std::pow(0.05, uniform(random))};
      harmonics.push_back({0.11, 0, 3});  // outside the band
      const Inversion found =
          harmonic_inversion({sum_of_harmonics(harmonics, count, noise, random)}, 0.015, 0.085, 2e-7);
      ASSERT_EQ(found.harmonics.size(), 6) << count << " samples, noise " << noise;
      EXPECT_FALSE(found.is_crowded);
      for (int i = 0; i < 6; ++i) {
        EXPECT_NEAR(found.harmonics[i].frequency, harmonics[i].frequency, 1e-3 / length);
        EXPECT_NEAR(found.harmonics[i].decay, harmonics[i].decay, 5e-3 / length);
        EXPECT_NEAR(found.harmonics[i].amplitude, harmonics[i].amplitude, 0.01 * harmonics[i].amplitude);
      }
    }
  }
}

TEST(HarmonicInversion, PartsAPairThatATransformCannotAndOwnsUpToACrowd) {
  std::mt19937 random(2);
  const Vector pair = sum_of_harmonics({{0.05, 1e-4, 1}, {0.0501, 2e-4, 0.5}}, 2000, 0, random);
  const Inversion found = harmonic_inversion({pair}, 0.04, 0.06, 2e-7);
  ASSERT_EQ(found.harmonics.size(), 2);
  EXPECT_NEAR(found.harmonics[1].frequency, 0.0501, 1e-6);
  EXPECT_TRUE(harmonic_inversion({sum_of_harmonics({}, 2000, 1, random)}, 0.04, 0.06, 2e-7).is_crowded);
}

}  // namespace
}  // namespace dgwave::fitting
