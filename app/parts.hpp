// A case's parts on their devices: one for each rank, or the whole in a serial run.
#pragma once

#include "app/setup.hpp"
#include "ranks/root.hpp"

namespace dgwave {

/// What a rank makes of the plan that the root sends it.
std::unique_ptr<ranks::PartHolder> make_part_holder(ranks::World& world);

/// They refer to the set-up.
struct PreparedParts {
  std::unique_ptr<ranks::PartHolder> holder;  // the root's own
  Prepared<Backend> prepared;
  std::unique_ptr<Parts> parts;
};

/// Without a world there is one. With one, the set-up's problem is left with only its layout,
/// unless there are shots.
std::unique_ptr<PreparedParts> prepare_parts(Setup& setup, const Device& device, const Tuning& tuning,
                                             const DeviceArguments& arguments, ranks::World* world);

}  // namespace dgwave
