#include "solver/space/space.hpp"

#include "solver/scene/conductors.hpp"

namespace dgwave {
namespace {

bool needs_rule(const Model& model, const Media& media) {
  return model.pml || !media.special_cells().empty() || model.far_field || !model.flux_surfaces.empty() ||
         std::any_of(model.walls.begin(), model.walls.end(), [](const Wall& wall) { return wall.signal; }) ||
         std::any_of(model.sources.begin(), model.sources.end(),
                     [](const Source& source) { return source.wave; });
}

/// Scaling by a power of two rounds nothing, so results do not depend on the choice.
double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

Scales choose_scales(const Mesh& mesh, const Media& media) {
  const std::size_t typical = mesh.size() / 2;
  const Medium& medium = media.of_cell(typical);
  return {power_of_two_near(mean_edge(mesh, typical)), power_of_two_near(medium.speeds[0]),
          power_of_two_near(medium.inertia)};
}

}  // namespace

Space make_space(Scene scene, const Orders& orders, double duration, std::vector<Warning>& warnings) {
  const Model& model = scene.model;
  const Mesh& mesh = scene.mesh;
  const Scales scales = choose_scales(mesh, scene.media);
  std::vector<bool> perfect = find_perfect_conductors(scene, duration, warnings);
  const Resolution resolution = resolution_of(
      scene, orders, [&](std::size_t cell) { return perfect[scene.assignment.material(cell)]; });
  const InitialBand initial = initial_band(scene, orders);
  Locator locator(mesh);
  scene.assignment.require_whole(locator, warnings);

  std::vector<Basis> bases;
  std::map<std::pair<CellShape, int>, std::uint8_t> type_of;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    type_of.try_emplace({mesh.shape(cell), orders[cell]});
  for (auto& [key, type] : type_of) {
    type = static_cast<std::uint8_t>(bases.size());
    const Shape shape = make_shape(model.equation, mesh.dim, key.second, model.precision, key.first);
    Basis& basis = bases.emplace_back(Basis{shape, element_of(shape), {}});
    if (shape.is_hex() || needs_rule(model, scene.media)) basis.rule.emplace(mesh, *basis.element, shape);
  }
  std::vector<std::uint8_t> types(mesh.size());
  std::vector<std::size_t> node_starts(mesh.size() + 1);
  std::vector<double> measures(mesh.size());
  const double unit_measure = std::pow(scales.length, mesh.dim);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) {
    const Basis& basis = bases[types[cell] = type_of[{mesh.shape(cell), orders[cell]}]];
    node_starts[cell + 1] = node_starts[cell] + basis.shape.nodes;
    measures[cell] =
        (mesh.is_curved(cell) ? basis.rule.value().measure(cell) : straight_measure(mesh, cell)) /
        unit_measure;
  }
  return {
      std::move(scene), std::move(locator), scales,           std::move(perfect),     resolution,
      initial,          std::move(bases),   std::move(types), std::move(node_starts), std::move(measures)};
}

}  // namespace dgwave
