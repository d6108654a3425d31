#include "mesh/model_meshing.hpp"

#include "core/error.hpp"
#include "mesh/model_changes.hpp"
#include "mesh/soup/meshing.hpp"

namespace dgwave {
namespace {

/// As parts of a model's diagonal. At the first tolerance it counts as exact, and a modeller's gaps are still
/// closed. The second is the least that dgwave chooses.
constexpr double exact_tolerance = 1.0 / 150, least_tolerance = 1.0 / 350;

double diagonal_of(const RawMesh& model, const MeshFile& file) {
  Bounds bounds;
  for (const Point& vertex : model.vertices) bounds.include(file.scale * vertex);
  return norm(bounds.extent());
}

/// Larger elements take a smaller share, or furniture and steps would lose their shapes, and the lowest bands
/// their figures.
double first_tolerance(const RawMesh& model, const MeshFile& file) {
  constexpr double furniture = 0.1;  // metres
  const double size = file.size.value(), least = std::clamp(furniture, size / 16, size / 8);
  return file.tolerance.value_or(std::clamp(diagonal_of(model, file) / 250, least, size / 5));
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

/// It refers to `file` and `vet`.
SoupRequest request_for(const RawMesh& model, const MeshFile& file, double tolerance,
                        const ElementCheck& vet) {
  SoupRequest request{.facets = facets_of(model, file, tolerance),
                      .size = file.size.value(),
                      .tolerance = tolerance,
                      // A modeller's scatter does not shrink with the tolerance.
                      .snap = std::min(first_tolerance(model, file) / 8, tolerance / 3),
                      .has_bricks = file.is_mixed,
                      .may_turn = file.may_turn,
                      .inside = file.inside,
                      .vet = [&](double cells) { vet(3, cells); }};
  if (!file.refinements.empty())
    request.size_at = [&](const Point& point) { return file.refined_size(point); };
  return request;
}

/// `exact` has the model's volume and areas, if the request's tolerance is too coarse to tell them.
Mesh grouped_mesh(const RawMesh& model, SoupRequest request, const std::optional<ModelRecord>& exact) {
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
  if (exact)
    std::tie(made.record.volume, made.record.exposed_areas) = std::tie(exact->volume, exact->exposed_areas);
  made.record.drawn_areas = std::move(drawn);
  made.record.exposed_areas.resize(made.record.drawn_areas.size());
  groups.model = std::move(made.record);
  return build_mesh(std::move(made.mesh));
}

/// Nothing if it is refused, as where a gap is wider than the tolerance.
template <class Work>
auto unless_refused(const Work& work) -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const InputError& error) {
    if (error.key() == "mesh") throw;  // this machine's memory must not decide the mesh
    return std::nullopt;
  }
}

}  // namespace

Mesh mesh_of_model(const MeshFile& file, const ElementCheck& vet) {
  const RawMesh model = import_model(file.path);
  const double diagonal = diagonal_of(model, file);
  double tolerance = first_tolerance(model, file);
  SoupRequest request = request_for(model, file, tolerance, vet);
  const std::optional<ModelRecord> exact =
      tolerance < 1.2 * exact_tolerance * diagonal ? std::nullopt : unless_refused([&] {
        SoupRequest finer = request_for(model, file, exact_tolerance * diagonal, vet);
        finer.has_bricks = false;
        finer.size_at = nullptr;
        return measure_soup(std::move(finer));
      });
  Mesh mesh = grouped_mesh(model, std::move(request), exact);
  std::size_t changes = large_changes(mesh).size();
  while (!file.tolerance && changes > 0 && (tolerance *= 0.6) > least_tolerance * diagonal) {
    std::optional<Mesh> finer = unless_refused([&] {
      return grouped_mesh(model, request_for(model, file, tolerance, vet),
                          tolerance > exact_tolerance * diagonal ? exact : std::nullopt);
    });
    if (!finer) break;
    // Its shorter step must buy something.
    if (const std::size_t left = large_changes(*finer).size(); left < changes)
      std::tie(mesh, changes) = std::pair(std::move(*finer), left);
  }
  return mesh;
}

double model_work_with_bricks(const MeshFile& file, const ElementCheck& vet) {
  const RawMesh model = import_model(file.path);
  return work_with_bricks(request_for(model, file, first_tolerance(model, file), vet));
}

}  // namespace dgwave
