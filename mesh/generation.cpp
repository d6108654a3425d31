#include "mesh/generation.hpp"

#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "mesh/brick_core.hpp"
#include "mesh/editing/repair.hpp"
#include "mesh/geometry.hpp"
#include "mesh/model_file.hpp"
#include "mesh/soup/meshing.hpp"

namespace dgwave {
namespace {

/// As a part of the size. A STEP file's small features are more often meant than a model's.
constexpr double step_tolerance = 1.0 / 50;

/// Larger elements take a smaller share, or furniture and steps would lose their shapes.
double default_tolerance(const RawMesh& model, const MeshFile& file) {
  Bounds bounds;
  for (const Point& vertex : model.vertices) bounds.include(file.scale * vertex);
  return std::min(file.size.value() / 5, std::max(file.size.value() / 8, norm(bounds.extent()) / 250));
}

std::vector<Facet> facets_of(const RawMesh& model, const MeshFile& file, double tolerance) {
  std::vector<Facet> facets;
  Bounds bounds;
  for (std::size_t face = 0; face < model.faces.size(); ++face) {
    Facet& facet = facets.emplace_back(Facet{{}, model.face_labels[face]});
    for (int i = 0; i < 3; ++i) {
      const Point corner = facet.corners[i] = file.scale * model.vertices[model.faces[face][i]];
      if (!std::isfinite(dot(corner, corner)))
        refuse("mesh.file", "{} has a vertex at {}, which is not a usable position. Export it again.",
               file.path.string(), format_point(corner, 3));
      bounds.include(corner);
    }
  }
  const double size = file.size.value();
  if (const double cells = 4.5 * (bounds.extent()[0] + size) * (bounds.extent()[1] + size) *
                           (bounds.extent()[2] + size) / std::pow(size, 3);
      cells > 2e8)
    refuse("mesh.size",
           "the model measures {} m, so a size of {:.3g} m asks for some {:.1e} elements; the limit is "
           "2e+08. If it is drawn in millimetres, set `scale: 0.001`.",
           format_point(bounds.extent(), 3), size, cells);
  if (tolerance > 0.25 * std::ranges::min(bounds.extent()))
    refuse(file.tolerance ? "mesh.tolerance" : "mesh.size",
           "the model measures only {} m, and features under {:.3g} m go. Check `scale`, or give a smaller "
           "`mesh.tolerance`.",
           format_point(bounds.extent(), 3), tolerance);
  // Assimp holds single precision.
  if (const double rounding = 6e-8 * norm(bounds.farthest({})); rounding > tolerance / 16)
    refuse("mesh.file",
           "{} lies {:.3g} m from the origin, where its coordinates are read only to {:.1g} m. Move it to "
           "the origin.",
           file.path.string(), norm(bounds.farthest({})), rounding);
  return facets;
}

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
  double least = coarse_size(mesh);
  for (const auto& entry : file.region_sizes) least = std::min(least, entry.second);
  Mesh simplified = repaired(mesh, {step_tolerance * least, options.keeps_faces, options.allowed_size});
  // A thin part is no sliver.
  return has_same_regions(mesh, simplified) ? simplified : repaired(mesh, options);
}

/// It refers to `file` and `vet`.
SoupRequest request_for(const RawMesh& model, const MeshFile& file,
                        const std::function<void(int, double)>& vet) {
  SoupRequest request{.size = file.size.value(),
                      .tolerance = file.tolerance.value_or(default_tolerance(model, file)),
                      .has_bricks = file.is_mixed,
                      .may_turn = file.may_turn,
                      .inside = file.inside,
                      .vet = [&](double cells) { vet(3, cells); }};
  request.facets = facets_of(model, file, request.tolerance);
  if (!file.refinements.empty())
    request.size_at = [&](const Point& point) { return file.refined_size(point); };
  return request;
}

Mesh mesh_of_model(const MeshFile& file, const std::function<void(int, double)>& vet) {
  const RawMesh model = import_model(file.path);
  SoupRequest request = request_for(model, file, vet);
  std::vector<double> drawn(model.groups.surfaces.size() + 1);
  for (const Facet& facet : request.facets) drawn[facet.label] += norm(facet.area_vector(3));
  SoupMesh made = mesh_soup(std::move(request));

  Grouping& groups = made.mesh.groups = model.groups;
  const int all = static_cast<int>(groups.surfaces.size()) + 1;
  for (const Group& group : model.groups.surfaces) groups.labels.push_back({group.number, all});
  groups.surfaces.push_back({all, model_walls_group});
  // Labels count on from the surfaces', and so do the numbers, which a .msh file wants distinct.
  groups.regions = {{all + 1, "domain"}};
  made.mesh.cell_labels.assign(made.mesh.cells.size(), static_cast<Index>(groups.labels.size()));
  groups.labels.push_back({all + 1});
  made.record.drawn_areas = std::move(drawn);
  made.record.exposed_areas.resize(made.record.drawn_areas.size());
  groups.model = std::move(made.record);
  return build_mesh(std::move(made.mesh));
}

}  // namespace

double work_with_bricks(const MeshFile& file, const std::function<void(int, double)>& vet) {
  if (is_model_file(file.path)) return work_with_bricks(request_for(import_model(file.path), file, vet));
  Imported imported = import_mesh(file);
  if (!imported.is_unstructured || imported.mesh.dim == 2) return HUGE_VAL;
  const Mesh mesh = build_mesh(std::move(imported.mesh));
  return mesh.has_hexahedra() || !mesh.curvature.offsets.empty() ? HUGE_VAL
                                                                 : work_with_bricks(mesh, file, vet);
}

Mesh mesh_of_file(const MeshFile& file, const std::function<void(int, double)>& vet) {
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
