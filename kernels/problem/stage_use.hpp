// Shared by host and device.
#pragma once

namespace dgwave {

/// What a problem asks of its stage kernel: the classes of its hexahedra, and whether a medium has memory.
struct StageUse {
  bool bricks = true, trilinear = false, curved = false, graded = false, damped = false, stretched = false;
  bool memory = false;
  /// Whether it may run beside the stages of other orders and shapes. The code for that slows some plans by
  /// 6%.
  bool beside = false;
  constexpr bool operator==(const StageUse&) const = default;
};

}  // namespace dgwave
