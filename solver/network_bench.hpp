// One rank of a large run, timed on one device. Its traces take their real way to the host and back, and a
// model stands for the network and the six neighbours.
#pragma once

#include <set>

#include "core/stopwatch.hpp"
#include "kernels/subproblems/coupled.hpp"
#include "solver/simulation.hpp"

namespace dgwave {

/// The neighbours send when this rank does. The messages share one link, and what arrives is zero.
class ModelNetwork final : public Exchange {
 public:
  explicit ModelNetwork(double bytes_a_second) : bytes_a_second_(bytes_a_second) {}

  [[nodiscard]] bool takes_gpu_memory() const override { return false; }
  void start(std::span<const Message> messages, const Hook& await) override;
  void finish(const Hook& arrived) override;

  /// Of the last stage.
  [[nodiscard]] std::size_t halo_bytes() const { return halo_bytes_; }

 private:
  double bytes_a_second_;
  Stopwatch clock_;
  std::vector<double> arrivals_;
  std::set<char*> cleared_;
  std::size_t halo_bytes_ = 0;
};

/// Of a box, all but the outermost cells. Those go to another rank on each side.
std::vector<Subproblem> inner_subproblems(const Simulation& box);

}  // namespace dgwave
