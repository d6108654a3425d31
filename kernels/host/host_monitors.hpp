// The monitors of a back end whose states are in host memory.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/state.hpp"

namespace dgwave {

class HostMonitors {
 public:
  /// Fills `values` with one element's, [node][field]. Threads call it at once.
  using Reader = std::function<void(std::size_t element, std::span<double> values)>;

  explicit HostMonitors(const Problem& problem);

  /// One that is not stepped.
  [[nodiscard]] std::vector<double>& array(ArrayId id) { return arrays_[static_cast<int>(id)]; }
  /// Appends each surface's power.
  void take(const Reader& read, const double* phases, std::vector<double>& powers);

 private:
  void transform(const Reader& read, const Transform& of, const double* phases,
                 std::vector<double>& sums) const;
  void follow_peaks(const Reader& read, const double* wave_samples);
  void follow_ground(const Reader& read, double steps_a_time);
  void sample_grid(const Reader& read, const double* phases);

  const Problem& problem_;
  const Monitors& monitors_;
  std::vector<std::vector<double>> arrays_;
};

}  // namespace dgwave
