// What passes between levels. Shared by host and device.
#pragma once

namespace dgwave {

/// A level keeps its watched traces at this many times of its last step.
constexpr int time_samples = 5;

/// The first so many of state.hpp's arrays are part of every state.
constexpr int stepped_arrays = 5;

/// Evenly spaced values in one of those.
struct alignas(16) Slice {
  unsigned long long first;
  unsigned count;
  unsigned short stride, array;
};

}  // namespace dgwave
