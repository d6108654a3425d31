#include "room/decay.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace dgwave::room {
namespace {

constexpr double sample_rate = 16000;

/// A tone in the middle of the band that starts after a silence, and falls by 60 dB in `time`.
std::vector<double> dying_tone(const Band& band, double time, double length) {
  std::vector<double> response(500);
  for (int i = 0; i < length * sample_rate; ++i) {
    const double t = i / sample_rate;
    response.push_back(std::pow(10, -3 * t / time) *
                       std::sin(2 * std::numbers::pi * std::sqrt(band.lower * band.upper) * t));
  }
  return response;
}

TEST(Decay, FindsAKnownTime) {
  for (const int bands_an_octave : {1, 3}) {
    for (const Band& band : bands_up_to(3000, bands_an_octave)) {
      for (const double time : {2.0, 5.0}) {
        const Decay decay = decay_in(band, dying_tone(band, time, time), sample_rate);
        for (const Figure figure : {t20, t30}) EXPECT_NEAR(decay.figures[figure], time, 0.002 * time);
        // A narrow filter takes long to rise, which delays the early sound.
        if (band.upper - band.lower < 300) continue;
        const auto late = [&](double after) { return std::pow(10, -6 * after / time); };
        EXPECT_NEAR(decay.figures[edt], time, 0.002 * time);
        EXPECT_NEAR(decay.figures[d50], 1 - late(0.05), 0.04 * (1 - late(0.05)));
        EXPECT_NEAR(decay.figures[c80], 10 * std::log10(1 / late(0.08) - 1), 0.15);
      }
    }
  }
}

TEST(Decay, TheCentreTimeCountsFromTheDirectSoundThoughEchoesAreLouder) {
  const Band band = bands_up_to(180, 1).back();
  const auto centre_time = [&](double direct_at) {
    std::vector<double> response(static_cast<std::size_t>(sample_rate));
    for (std::size_t i = 0; i < response.size(); ++i) {
      const auto pulse = [t = static_cast<double>(i) / sample_rate](double at) {
        return std::exp(-std::pow((t - at) / 2.5e-3, 2));
      };
      response[i] = 0.2 * pulse(direct_at) + pulse(0.04);
    }
    return decay_in(band, response, sample_rate).figures[ts];
  };
  EXPECT_NEAR(centre_time(0.03), 0.01, 1.5e-3);
  EXPECT_NEAR(centre_time(0.02), 0.02, 1.5e-3);
}

TEST(Decay, GivesOnlyTheFiguresThatItsRangeAllows) {
  const Band band = bands_up_to(1500, 1).back();
  for (const double decibels : {15.0, 25.0, 40.0, 50.0}) {
    const Decay decay = decay_in(band, dying_tone(band, 1, decibels / 60), sample_rate);
    EXPECT_NEAR(decay.range, decibels, 0.5);
    EXPECT_EQ(decay.ends_too_soon, decibels < 45);
    for (const auto& [figure, needed] : {std::pair(edt, 20), {t20, 35}, {t30, 45}}) {
      if (decibels < needed) {
        EXPECT_TRUE(std::isnan(decay.figures[figure]));
      } else {
        EXPECT_NEAR(decay.figures[figure], 1, 0.002);
      }
    }
  }
}

TEST(Decay, FiltersBackwardsWhereTheBandIsTooNarrowForTheTime) {
  const Band band = bands_up_to(100, 3).front();
  const double width = band.upper - band.lower;
  const Decay decay = decay_in(band, dying_tone(band, 6 / width, 3), sample_rate);
  EXPECT_NEAR(decay.figures[t30], 6 / width, 0.02 * 6 / width);
  EXPECT_TRUE(std::isnan(decay.figures[edt]));
  EXPECT_TRUE(std::isnan(decay_in(band, dying_tone(band, 3 / width, 3), sample_rate).figures[t30]));
}

TEST(Decay, SplitsTheResponseBeforeItIsFiltered) {
  std::vector<double> response(3 * static_cast<std::size_t>(sample_rate));
  response[100] = 1;
  response[100 + static_cast<std::size_t>(0.09 * sample_rate)] = 0.5;
  for (const Band& band : bands_up_to(500, 3)) {
    const Decay decay = decay_in(band, response, sample_rate);
    EXPECT_NEAR(decay.figures[c80], 10 * std::log10(4), 1e-3);
    EXPECT_NEAR(decay.figures[d50], 0.8, 1e-4);
  }
}

TEST(Decay, DoesNotReportTheFiltersOwnRinging) {
  const Band band = bands_up_to(100, 3).front();
  const Decay decay = decay_in(band, dying_tone(band, 0.05, 3), sample_rate);
  EXPECT_TRUE(decay.dies_too_fast);
  EXPECT_TRUE(std::isnan(decay.figures[t20]));
}

}  // namespace
}  // namespace dgwave::room
