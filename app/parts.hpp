// A case's parts on their devices: one for each rank, or the whole in a serial run.
#pragma once

#include "app/joint_planning.hpp"
#include "ranks/root.hpp"

namespace dgwave {

/// What a rank makes of the plan that the root sends it.
std::unique_ptr<ranks::PartHolder> make_part_holder(World& world);

/// On the root. Throws NeedsWholeMesh if the ranks find that they cannot. `threads` is as for share_cores.
JointPlan plan_with_workers(World& world, const Case& the_case, JointRequest request,
                            const Checkpoint* checkpoint, int threads);

/// They refer to the set-up.
struct PreparedParts {
  std::unique_ptr<ranks::PartHolder> holder;  // the root's own
  Prepared<Backend> prepared;
  std::unique_ptr<Parts> parts;
};

/// Without a world there is one. With one, the set-up's problem is left with only its layout,
/// unless there are shots. It takes what is left of a `joint` plan.
std::unique_ptr<PreparedParts> prepare_parts(Setup& setup, const Device& device, const Tuning& tuning,
                                             const DeviceArguments& arguments, World* world,
                                             JointPlan* joint);

}  // namespace dgwave
