#include "solver/observe/resampler.hpp"

#include <gtest/gtest.h>

#include "solver/model/signal.hpp"
#include "solver/time/schedule.hpp"

namespace dgwave {
namespace {

TEST(Resampler, GivesEverySampleOnceAndIsExactForCubics) {
  const auto cubic = [](double t) { return 1 + t * (2 - 30 * t * t); };
  const auto integral = [](double t) { return t + t * t * (1 - 7.5 * t * t); };
  for (const std::size_t steps : {3, 7, 8, 41}) {
    for (const auto& [rate, count] : {std::pair(1.0, 1), {10.0, 4}, {777.0, 234}}) {
      const Schedule schedule{steps, 0.3};
      Resampler resampler(rate, 1, 1, {});
      Traces traces;
      for (std::size_t step = 0; step <= steps; ++step)
        resampler.push(schedule.time(step), std::array{cubic(schedule.time(step))}, traces);
      const Traces last = resampler.last_samples();
      traces.times.insert(traces.times.end(), last.times.begin(), last.times.end());
      traces.values.insert(traces.values.end(), last.values.begin(), last.values.end());
      ASSERT_EQ(traces.times.size(), count);
      for (int i = 0; i < count; ++i) {
        EXPECT_EQ(traces.times[i], i / rate);
        EXPECT_NEAR(traces.values[2 * i], cubic(i / rate), 1e-13);
        EXPECT_NEAR(traces.values[2 * i + 1], integral(i / rate), 1e-13);
      }
    }
  }
}

TEST(SampledSignal, DoesNotOvershootBetweenUnevenSamples) {
  const Signal signal = sampled_signal({0, 0.001, 0.002, 0.003, 1, 2, 3, 4}, {0, 1, 1, 0, 0, 0, 0, 0});
  EXPECT_EQ(signal.at(0.5), 0);
  EXPECT_EQ(signal.at(-1), 0);
  EXPECT_NEAR(signal.at(0.001), 1, 1e-15);
}

}  // namespace
}  // namespace dgwave
