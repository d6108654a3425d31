#include "solver/space/space.hpp"

#include "core/lists.hpp"
#include "mesh/mortars.hpp"
#include "solver/losses/plan.hpp"
#include "solver/space/averaging.hpp"

namespace dgwave {
namespace {

bool needs_rule(const Model& model, const Media& media) {
  return model.pml || media.has_special_cells() || model.far_field || !model.ports.empty() ||
         !model.flux_surfaces.empty() ||
         std::ranges::any_of(model.sources, [](const Source& each) { return each.extent || each.wave; }) ||
         std::ranges::any_of(model.walls, [](const Wall& each) { return each.signal.has_value(); });
}

/// Scaling by a power of two rounds nothing, so results do not depend on the choice.
double power_of_two_near(double value) { return std::ldexp(1.0, std::ilogb(value)); }

Scales choose_scales(const Mesh& mesh, const Media& media) {
  return mesh.distribution.ask(mesh.whole_size() / 2, [&](std::size_t typical) {
    const Medium& medium = media.of_cell(typical);
    return Scales{power_of_two_near(mean_edge(mesh, typical)), power_of_two_near(medium.speeds[0]),
                  power_of_two_near(medium.inertia)};
  });
}

/// Each cell's part of the bound of spectral_bound.hpp, per second, as if all its faces were alike. Only
/// losses need them.
std::vector<double> rough_rates(const Scene& scene, const std::vector<Basis>& bases,
                                const std::vector<std::uint8_t>& types) {
  std::vector<double> rates(scene.band.high > 0 ? scene.mesh.size() : 0);
  for (std::size_t cell = 0; cell < rates.size(); ++cell) {
    const CellGeometry geometry = straight_geometry(scene.mesh, cell);
    const Medium& medium = scene.medium(cell);
    const int faces = scene.mesh.face_count(cell);
    for (int face = 0; face < faces; ++face) rates[cell] += norm(geometry.gradients[face]) / faces;
    rates[cell] *= medium.speeds[0] * medium.index * bases[types[cell]].element->trace_constants().back();
  }
  return rates;
}

Basis basis_of(const Mesh& mesh, const Shape& shape, bool with_rule) {
  Basis basis{shape, element_of(shape), {}};
  if (with_rule) basis.rule.emplace(mesh, *basis.element, shape);
  return basis;
}

Space with_nodes(Space space) {
  const Mesh& mesh = space.mesh;
  space.node_starts.resize(mesh.size() + 1);
  space.measures.resize(mesh.size());
  const double unit_measure = std::pow(space.scales.length, mesh.dim);
  for (std::size_t cell = 0; cell < mesh.size(); ++cell)
    space.node_starts[cell + 1] = space.node_starts[cell] + space.shape(cell).nodes;
  for_cells(mesh, [&](std::size_t cell) {
    space.measures[cell] =
        (mesh.is_curved(cell) ? space.rule(cell).measure(cell) : straight_measure(mesh, cell)) / unit_measure;
  });
  return space;
}

std::vector<OrderSummary> summarise(const Space& space) {
  const int dim = space.mesh.dim;
  std::vector<OrderSummary> all = transformed(space.bases, [](const Basis& basis) {
    return OrderSummary{basis.shape.cell, basis.shape.order};
  });
  const Distribution& distribution = space.mesh.distribution;
  const std::size_t stride = space.mesh.whole_size() / 10'000 + 1;
  std::vector<std::array<double, 3>> samples;  // a cell's number, type and size
  std::vector<bool> is_met(all.size());
  double volume = 0;
  for (std::size_t cell = 0; cell < space.mesh.size(); ++cell) {
    if (!distribution.owns(cell)) continue;
    const double measure = space.measures[cell];
    if (!is_met[space.types[cell]] || distribution.number(cell) % stride == 0)
      samples.push_back({1.0 * distribution.number(cell), 1.0 * space.types[cell],
                         size_of_measure(space.mesh.shape(cell), dim, measure) * space.scales.length /
                             space.medium(cell).speeds[0]});
    is_met[space.types[cell]] = true;
    if (space.is_metal(cell) || space.mesh.is_added(cell)) continue;
    volume += measure;
    all[space.types[cell]].share += measure;
    all[space.types[cell]].typical_size +=
        measure * measure * std::pow(space.scales.length / space.medium(cell).slowest(), dim);
  }
  std::vector<std::vector<double>> sizes(all.size());
  for (const auto& [number, type, size] : distribution.united(samples)) {
    std::vector<double>& sampled = sizes[static_cast<std::size_t>(type)];
    if (sampled.empty() || static_cast<std::size_t>(number) % stride == 0) sampled.push_back(size);
  }
  volume = distribution.sum(volume);
  for (std::size_t type = 0; type < all.size(); ++type) {
    distribution.add_up({&all[type].share, &all[type].typical_size});
    const auto median = sizes[type].begin() + std::ssize(sizes[type]) / 2;
    std::ranges::nth_element(sizes[type], median);
    OrderSummary& own = all[type];
    own = {own.shape, own.order, own.share / volume,
           size_of_measure(own.shape, dim, own.typical_size / own.share), *median};
  }
  std::erase_if(all, [](const OrderSummary& each) { return !(each.share > 0); });
  return all;
}

}  // namespace

std::vector<Medium> Space::media_at_points(const std::vector<Material>& materials, std::size_t cell) const {
  const CellSampler& points = rule(cell).inside();
  if (media.jump_in(cell) != nullptr)
    return averaged_media(*this, materials, cell, points, shape(cell).order);
  std::vector<Medium> found;
  const Point centre = cell_centre(mesh, cell);
  for (std::size_t point = 0; point < points.size(); ++point) {
    const Point position = points.position(cell, point);
    found.push_back(shape(cell).is_hex() ? media.at(materials, cell, position + 1e-9 * (centre - position),
                                                    points.place(point))
                                         : media.at(materials, cell, position));
  }
  return found;
}

PointMedia Space::stepped_at_points(const std::vector<Material>& materials, std::size_t cell) const {
  PointMedia found{media.is_graded(cell) ? media_at_points(materials, cell) : std::vector{medium(cell)}};
  for (Medium& each : found.media) each = stepped(cell, std::move(each));
  return found;
}

std::vector<double> Space::coefficients(const Medium& stepped) const {
  return bases.front().shape.anisotropic ? Anisotropy(model.equation, mesh.dim).coefficients(stepped)
                                         : traits.coefficients(stepped, mesh.dim);
}

std::vector<bool> Space::reached_from(std::vector<Index> cells,
                                      const std::function<bool(Index face)>& may_enter) const {
  const std::map<Index, std::vector<Index>> mortars = mortars_of(mesh);
  std::vector<bool> reached(mesh.size());
  const auto enter = [&](Index face) {
    if (may_enter(face)) cells.push_back(cell_of(face));
  };
  while (!cells.empty()) {
    const Index cell = cells.back();
    cells.pop_back();
    if (reached[cell]) continue;
    reached[cell] = true;
    for (const Index face : mesh.faces_of(cell)) {
      if (beyond(face) == no_index) continue;
      enter(beyond(face));
      if (const auto pieces = mortars.find(face); pieces != mortars.end())
        std::ranges::for_each(pieces->second, enter);
    }
  }
  return reached;
}

std::vector<bool> Space::reached_from_outside(const std::function<bool(Index face)>& may_enter) const {
  std::vector<Index> cells;
  for (Index face = 0; face < mesh.neighbours.size(); ++face) {
    if (is_open(face) && may_enter(face)) cells.push_back(cell_of(face));
  }
  return reached_from(std::move(cells), may_enter);
}

Space make_space(Scene scene, const Orders& orders, const Orders& point_degrees,
                 const std::optional<FitPlan>& earlier, std::vector<Warning>& warnings) {
  const Model& model = scene.model;
  const Mesh& mesh = scene.mesh;
  const Scales scales = choose_scales(mesh, scene.media);
  const InitialBand initial = initial_band(scene, &orders);
  Locator locator(mesh);
  scene.assignment.require_whole(locator, warnings);

  if (earlier && earlier->materials.size() != model.materials.size())
    fail("the checkpoint's media are not those of the case");

  // A bit for each shape and order.
  const auto bit_of = [&](std::size_t cell) {
    return 32 * static_cast<int>(mesh.shape(cell)) + orders[cell];
  };
  std::uint64_t present = 0;
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) present |= std::uint64_t{1} << bit_of(cell);
  present = mesh.distribution.bits(present);
  std::vector<Basis> bases;
  std::array<std::uint8_t, 64> type_of{};
  for (int bit = 0; bit < 64; ++bit) {
    if ((present >> bit & 1) == 0) continue;
    type_of[bit] = static_cast<std::uint8_t>(bases.size());
    const Shape shape = make_shape(model.equation, mesh.dim, bit % 32, model.precision, CellShape(bit / 32),
                                   scene.media.is_anisotropic());
    bases.push_back(basis_of(mesh, shape, shape.is_hex() || needs_rule(model, scene.media)));
  }
  std::vector<std::uint8_t> types(mesh.size());
  for (std::size_t cell = 0; cell < mesh.size(); ++cell) types[cell] = type_of[bit_of(cell)];
  MediaFits fits(scene,
                 earlier ? *earlier : plan_fits(scene, orders, rough_rates(scene, bases, types), warnings),
                 std::ranges::any_of(model.sources, &Source::is_moment));
  const Resolution resolution = resolution_of(
      scene, orders, [&](std::size_t cell) { return fits.is_metal(scene.assignment.material(cell)); });
  Space space = with_nodes({std::move(scene), std::move(locator), scales, std::move(fits), resolution,
                            initial, std::move(bases), std::move(types), point_degrees});
  space.order_summaries = summarise(space);
  return space;
}

SpacePlan plan_of_space(const Space& whole, const std::vector<Index>& cells) {
  SpacePlan plan{whole.periods,
                 whole.pml.extent(),
                 whole.media.has_point_samples(),
                 whole.band,
                 whole.media.opaque_materials(),
                 whole.scales,
                 whole.fits.plan(),
                 whole.fits.has_moments(),
                 {whole.resolution, whole.initial_frequencies, whole.order_summaries}};
  for (const Basis& basis : whole.bases) {
    plan.shapes.push_back(basis.shape);
    plan.have_rules.push_back(basis.rule.has_value());
  }
  for (const Index cell : cells) {
    plan.types.push_back(whole.types[cell]);
    plan.point_degrees.push_back(whole.point_degrees[cell]);
  }
  return plan;
}

Space make_space(const Model& model, const Mesh& part, const SpacePlan& plan) {
  Scene scene(model, part, plan.periods, plan.point_samples, &plan.pml);
  scene.band = plan.band;
  if (plan.band.high > 0) scene.media.slow_for(plan.band, plan.opaque);
  // A varying material has no medium to fit until one of its cells gives it one.
  FitPlan present{plan.fits.band, std::vector<MaterialFit>(model.materials.size())};
  std::vector<bool> is_met(model.materials.size());
  for (std::size_t cell = 0; cell < part.size(); ++cell) is_met[scene.assignment.material(cell)] = true;
  for (std::size_t i = 0; i < is_met.size(); ++i) {
    if (is_met[i]) present.materials[i] = plan.fits.materials[i];
  }
  MediaFits fits(scene, std::move(present), plan.has_moments);
  std::vector<Basis> bases;
  bases.reserve(plan.shapes.size());
  for (const Shape& shape : plan.shapes)
    bases.push_back(basis_of(part, shape, plan.have_rules[bases.size()]));
  return with_nodes({std::move(scene), Locator(part), plan.scales, std::move(fits), plan.whole.resolution,
                     plan.whole.initial, std::move(bases), plan.types, plan.point_degrees,
                     plan.whole.summaries});
}

}  // namespace dgwave
