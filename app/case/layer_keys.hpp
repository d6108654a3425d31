// The keys of `mesh.layers`, and materials that are tables of layers.
#pragma once

#include "app/case/schema.hpp"
#include "mesh/layers.hpp"

namespace dgwave {

Spec layers_spec();

/// Of a material.
std::vector<Key> layer_table_keys();

/// In a validated case, gives each row of such a table a region and a material, and a sea its water.
void expand_layer_tables(Json& values);

Layers layers_from(const Json& values);

/// `sizes` for layers, made smaller in each region whose cells could not follow its surfaces to that error.
Json sizes_following_surfaces(Json values, Json sizes, double error,
                              const std::function<bool(const std::string& region)>& is_given);

}  // namespace dgwave
