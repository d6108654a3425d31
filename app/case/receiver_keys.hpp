// The keys of `receivers`, and those that choose what is written of their traces.
#pragma once

#include "app/case/site.hpp"

namespace dgwave {

Key receivers_key();
/// Of a source or a receiver.
Key depth_key();

/// The `position` of an entry, or another of its points: with the entry's `depth`, or settled on terrain.
Point placed_point(const Json& entry, const char* name, const Site& site, const std::string& key);

void limit_receivers(std::size_t count, const std::string& key);
std::vector<Receiver> read_receivers(const Json& entries, const Site& site);

/// Of `output.receivers`.
std::vector<Key> trace_keys(const EquationTraits& traits);
/// The model has its sources and receivers. This chooses a rate if a format needs one.
void read_trace_output(const Json& given, const EquationTraits& traits, int dim, Model& model);

}  // namespace dgwave
