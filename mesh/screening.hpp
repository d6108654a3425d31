// What must be known of a file before Gmsh sees it. Gmsh runs anything it does not recognise as a script,
// and also NAME.opt beside any file NAME.
#pragma once

#include "mesh/import.hpp"

namespace dgwave {

enum class MeshFormat { msh2, msh4, geo, step, brep };

struct ScreenedFile {
  Path path;  // to give to Gmsh; for all but a .geo it lies alone in the private directory
  MeshFormat format;
  int partitions = 0;             // that an MSH 4 file says there are
  int refinements = 0;            // the `RefineMesh` commands that were cut from a script
  bool has_fixed_counts = false;  // of elements, by `Transfinite` or `Layers`
  bool sets_sizes = false;        // or may: its points can carry them

  [[nodiscard]] bool is_geometry() const { return format != MeshFormat::msh2 && format != MeshFormat::msh4; }
};

/// Refuses a file that is not what its name says, and options that its format would ignore.
ScreenedFile screen(const MeshFile& file, const Path& private_directory);

/// A script as far as its first command that meshes or saves, for trial meshes. Nothing if that is not safe
/// to run beside the whole, as when it calls other programs.
std::optional<ScreenedFile> geometry_alone(const ScreenedFile& screened, const Path& private_directory);

}  // namespace dgwave
