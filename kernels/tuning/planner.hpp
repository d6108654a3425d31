// Which plans are worth timing: a pure function of a kernel's shape and a device's description.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/cuda/description.hpp"
#include "kernels/cuda/device/layout.hpp"

namespace dgwave::cuda {

struct Candidate {
  Plan plan{};
  /// The rank of each decision among its alternatives, 0 the likeliest to win. The first
  /// `structural_decisions` are how threads share an element, and the microblock's size.
  std::array<int, 6> ranks{};
  std::string rejection;  // why it cannot launch; empty if it can
};
constexpr int structural_decisions = 2;

/// The newest instructions that a card runs: 70, 80 or 90.
int newest_instructions(const DeviceDescription& device);

bool has_tensor_cores(const DeviceDescription& device, Precision precision);

/// What a block takes of a multiprocessor's shared memory: its own and the reserved part, in whole granules.
int allocated_shared_bytes(const Shape& shape, const Plan& plan, const DeviceDescription& device);

/// Cycles that a warp takes to read a node from shared memory, bank conflicts included.
int node_read_cycles(const Shape& shape, const Plan& plan, const DeviceDescription& device);

/// Every candidate that uses at most `instructions`, the likeliest first.
std::vector<Candidate> plan_candidates(const Shape& shape, const DeviceDescription& device, int instructions,
                                       const StageUse& use = {});

/// The likeliest of them that can launch. Throws if none can.
Plan first_plan(const Shape& shape, const DeviceDescription& device, int instructions,
                const StageUse& use = {});

std::string describe(const Plan& plan);
/// Such as " graded stretched"; empty for plain bricks.
std::string describe(const StageUse& use);

}  // namespace dgwave::cuda
