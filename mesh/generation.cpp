#include "mesh/generation.hpp"

#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/brick_core.hpp"
#include "mesh/editing/repair.hpp"
#include "mesh/geometry.hpp"
#include "mesh/model_file.hpp"
#include "mesh/model_meshing.hpp"

namespace dgwave {
namespace {

/// As a part of the size. A STEP file's small features are more often meant than a model's.
constexpr double step_tolerance = 1.0 / 50;

/// Whether no region has gained or lost over a hundredth.
bool has_same_regions(const Mesh& one, const Mesh& other) {
  std::map<Index, std::array<double, 2>> volumes;
  for (int side = 0; const Mesh* mesh : {&one, &other}) {
    for (std::size_t cell = 0; cell < mesh->size(); ++cell)
      volumes[mesh->cell_labels[cell]][side] += straight_measure(*mesh, cell);
    ++side;
  }
  return std::ranges::all_of(
      volumes, [](const auto& entry) { return std::abs(entry.second[1] / entry.second[0] - 1) < 0.01; });
}

Mesh repaired_geometry(const Mesh& mesh, const MeshFile& file, bool sets_sizes) {
  RepairOptions options{file.tolerance.value_or(0), file.is_periodic};
  const auto size_in = [&](std::size_t cell) {
    return file.region_size(mesh.groups.labels[mesh.cell_labels[cell]], mesh.groups.regions);
  };
  if (!sets_sizes && mesh.curvature.offsets.empty())
    options.allowed_size = [&](std::size_t cell) {
      return std::min(size_in(cell), file.refined_size(cell_centre(mesh, cell)));
    };
  if (file.tolerance || lower_case(file.path.extension().string()) == ".geo") return repaired(mesh, options);
  double least = std::min(file.size.value_or(HUGE_VAL), 1.5 * coarse_size(mesh));
  for (const auto& entry : file.region_sizes) least = std::min(least, entry.second);
  Mesh simplified = repaired(mesh, {step_tolerance * least, options.keeps_faces, options.allowed_size});
  // A thin part is no sliver.
  return has_same_regions(mesh, simplified) ? simplified : repaired(mesh, options);
}

}  // namespace

double work_with_bricks(const MeshFile& file, const ElementCheck& vet) {
  if (is_model_file(file.path)) return model_work_with_bricks(file, vet);
  Imported imported = import_mesh(file);
  if (!imported.is_unstructured || imported.mesh.dim == 2) return HUGE_VAL;
  const Mesh mesh = build_mesh(std::move(imported.mesh));
  return mesh.has_hexahedra() || !mesh.curvature.offsets.empty() ? HUGE_VAL
                                                                 : work_with_bricks(mesh, file, vet);
}

Mesh mesh_of_file(const MeshFile& file, const ElementCheck& vet) {
  if (is_model_file(file.path)) return mesh_of_model(file, vet);
  Imported imported = import_mesh(file);
  vet(imported.mesh.dim, static_cast<double>(imported.mesh.cells.size()));
  Mesh mesh = build_mesh(std::move(imported.mesh));
  const bool is_repaired = imported.is_unstructured && mesh.dim == 3 && !mesh.has_hexahedra();
  if (file.tolerance && (!is_repaired || file.is_periodic))
    refuse("mesh.tolerance",
           "features go only from a mesh of free tetrahedra without periodic sides, so it would do nothing. "
           "Remove it.");
  if (mesh.has_hexahedra()) return mesh;
  if (is_repaired) mesh = repaired_geometry(mesh, file, imported.sets_sizes);
  return file.is_mixed ? with_bricks(mesh, file, vet) : mesh;
}

}  // namespace dgwave
