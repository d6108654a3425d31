// The monitors of a back end whose states are in host memory.
#pragma once

#include <functional>
#include <span>

#include "kernels/problem/problem.hpp"

namespace dgwave {

class HostMonitors {
 public:
  /// Fills `values` with one element's, [node][field]. Threads call it at once.
  using Reader = std::function<void(std::size_t element, std::span<double> values)>;

  explicit HostMonitors(const Problem& problem);

  /// Of spectra, far_field or peaks.
  [[nodiscard]] std::vector<double>& store(Store which) {
    return stores_[static_cast<int>(which) - static_cast<int>(Store::spectra)];
  }

  /// Appends each surface's power.
  void take(const Reader& read, const double* phases, std::vector<double>& powers);

 private:
  void transform(const Reader& read, const Transform& of, const double* phases,
                 std::vector<double>& sums) const;
  void follow_peaks(const Reader& read, const double* wave_samples);

  const Operator& op_;
  const Monitors& monitors_;
  std::array<std::vector<double>, 3> stores_;
};

}  // namespace dgwave
