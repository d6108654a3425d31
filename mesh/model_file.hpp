// Surface models from modellers, through Assimp.
#pragma once

#include "core/files.hpp"
#include "mesh/mesh.hpp"

namespace dgwave {

/// By its name.
bool is_model_file(const Path& file);
/// ".stl, .obj, ..."
std::string model_extensions();

/// Triangles as `faces`, in the file's own axes, after its transforms and units. A label is the number of a
/// group: a material, or else an object. A damaged file can crash Assimp, so call it in a child process.
RawMesh read_model_file(const Path& file);

}  // namespace dgwave
