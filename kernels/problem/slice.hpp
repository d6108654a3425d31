// What passes between levels. Shared by host and device.
#pragma once

namespace dgwave {

/// A level keeps its watched traces at this many times of its last step.
constexpr int time_samples = 5;

/// Evenly spaced values in one of a state's arrays.
struct alignas(16) Slice {
  enum class Array : unsigned short { fields, walls, cubature };

  unsigned long long first;
  unsigned count;
  unsigned short stride;
  Array array;
};

}  // namespace dgwave
