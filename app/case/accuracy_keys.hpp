// The key `accuracy`, and what it chooses of a mesh.
#pragma once

#include "app/case/schema.hpp"
#include "solver/model/model.hpp"

namespace dgwave {

/// Gmsh looks at each for every point that it makes.
constexpr std::size_t max_refinements = 5000;

Key accuracy_key();

/// Fills in the order and the error that a validated case leaves out, unless they are to be chosen.
void complete_accuracy(Json& values);

std::optional<Accuracy> read_accuracy(const Json& values);

/// The order at which a geometry that bends meets this `accuracy`.
int order_of_bends(const Json& accuracy);

/// Whether this `mesh.size` is one number or has a default.
bool sizes_all_regions(const Json& size);

/// Whether `accuracy` is to choose the sizes of this case's mesh.
bool leaves_out_sizes(const Json& values, bool generates_mesh);

/// Keys of `mesh` that give a first, coarse mesh.
Json first_mesh_keys(const Json& mesh);

/// Keys of `mesh` that meet the model's accuracy, judged on `draft`, which is any mesh of the same geometry.
Json chosen_mesh_keys(const Json& values, const Model& model, Mesh draft);

}  // namespace dgwave
