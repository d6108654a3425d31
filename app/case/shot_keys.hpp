// The key `shots`.
#pragma once

#include "app/case/site.hpp"

namespace dgwave {

Key shots_key();

/// Refuses what a validated case cannot have beside shots.
void require_fit_for_shots(const Json& values);

/// Zero for a validated case without the key.
std::size_t shot_count(const Json& values);

/// The model has its sources, walls and receivers.
std::vector<Shot> read_shots(const Json& values, const Site& site, const Model& model);

}  // namespace dgwave
